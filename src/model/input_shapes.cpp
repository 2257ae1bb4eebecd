// Model::with_input_shapes.

#include <algorithm>
#include <set>
#include <string>

#include "base/errors.hpp"
#include "graph/limit_checks.hpp"
#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "graph/validate.hpp"
#include "model/model_impl.hpp"

namespace pinnace {
namespace {

/// Sets unknown dimensions, and infers the rest anew.
Body narrow_inputs(const Model::Impl& model, std::span<const Shape> shapes) {
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const TensorInfo& input = model.inputs[i];
    if (!fits(shapes[i], input.type.shape)) {
      fail(ErrorCode::invalid_argument,
           "input '{}' is {}, and only a model from a .tflite file can change a fixed dimension",
           input.name, input.type);
    }
    check_type({input.type.dtype, shapes[i]});
  }
  return std::make_shared<const Graph>(specialize(*model.entry->graph, shapes));
}

/// `shape`, with each unknown dimension as it was by default before.
Shape with_defaults(Shape shape, const Shape& before) {
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == kUnknown) shape[axis] = shape.rank() == before.rank() ? before[axis] : 1;
  }
  return shape;
}

void add_new_variables(Module& module, std::span<const Value> variables) {
  std::set<std::string> names;
  for (const Value& variable : module.variables) names.insert(variable.name);
  for (const Value& variable : variables) {
    if (!names.contains(variable.name)) module.variables.push_back(variable);
  }
}

Model reshape_inputs(const Model::Impl& model, std::span<const Shape> shapes) {
  if (shapes.size() != model.inputs.size()) {
    fail(ErrorCode::invalid_argument, "expected a shape for each of {} inputs, but got {}",
         model.inputs.size(), shapes.size());
  }
  std::optional<std::size_t> signature;
  if (model.entry != &model.module->main) signature = model.entry - model.module->signatures.data();

  const auto module = std::make_shared<Module>(*model.module);
  EntryPoint& entry = signature ? module->signatures[*signature] : module->main;
  if (module->reimport) {
    const Reimported again = module->reimport(signature, shapes);
    entry.graph = again.graph;
    add_new_variables(*module, again.variables);
  } else {
    entry.graph = narrow_inputs(model, shapes);
  }
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    entry.default_input_shapes[i] = with_defaults(shapes[i], entry.default_input_shapes[i]);
  }
  validate(*module);
  check_limits(*module);
  return Model::Impl::enter(module, entry, model.source, model.allowance);
}

}  // namespace

Model Model::with_input_shapes(std::span<const Shape> shapes) const {
  const auto shape_of = [](const TensorInfo& input) { return input.type.shape; };
  if (std::ranges::all_of(shapes, &Shape::is_known) &&
      std::ranges::equal(shapes, inputs(), {}, {}, shape_of)) {
    return *this;
  }
  return on_behalf_of(*this, [&] {
    return for_input_shapes(shapes, [&] { return reshape_inputs(*impl_, shapes); });
  });
}

}  // namespace pinnace

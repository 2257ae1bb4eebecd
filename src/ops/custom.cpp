#include "ops/custom.hpp"

#include <algorithm>
#include <utility>

#include "base/callers_code.hpp"
#include "base/errors.hpp"
#include "graph/type_check.hpp"
#include "ops/type_text.hpp"

namespace pinnace::ops {
namespace {

void take_given_shapes(std::vector<TensorType>& types, const std::vector<Shape>& shapes) {
  if (shapes.size() != types.size()) {
    fail(ErrorCode::invalid_argument, "it gives {} shapes for {} outputs", shapes.size(),
         types.size());
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    const bool has_sizes = std::ranges::all_of(shapes[i], [](std::int64_t n) { return n >= 0; });
    if (!has_sizes || !fits(shapes[i], types[i].shape)) {
      fail(ErrorCode::invalid_argument, "it gives output {} the shape {}, but the model has {}", i,
           shapes[i], types[i]);
    }
    types[i].shape = shapes[i];
  }
}

}  // namespace

void Custom::fields(FieldVisitor& visit) {
  visit("name", name);
  visit("options", options);
  visit("outputs", outputs);
}

std::vector<TensorType> Custom::infer(const Inference& inference) const {
  require(!name.empty(), "the custom operator has no name");
  std::vector<TensorType> types =
      with_context([] { return "attribute 'outputs'"; }, [&] { return parse_types(outputs); });
  for (std::size_t i = 0; i < std::min(types.size(), inference.declared.size()); ++i) {
    types[i].quantization = inference.declared[i];
  }
  const auto has_shape = [](const Operand& input) { return input.shape().is_known(); };
  if (binding.code && binding.code->output_shapes &&
      std::ranges::all_of(inference.inputs, has_shape)) {
    const CustomNode node = as_node(inference.inputs, types);
    call([&] { take_given_shapes(types, binding.code->output_shapes(node)); });
  }
  return types;
}

CustomNode Custom::as_node(Operands inputs, std::vector<TensorType> output_types) const {
  CustomNode node{
      binding.node_name, std::as_bytes(std::span(options)), {}, std::move(output_types)};
  for (const Operand& input : inputs) node.inputs.push_back(*input.type);
  return node;
}

void Custom::call(FunctionRef<void()> work) const {
  run_callers_code([&] { return fmt::format("the custom operator '{}' failed", name); }, work);
}

std::string describe_custom_operators(const std::set<std::string>& names) {
  std::string text = fmt::format("'{}'", join(names, "', '"));
  if (std::ranges::any_of(names,
                          [](const std::string& name) { return name.starts_with("Flex"); })) {
    text +=
        ". Those that start with Flex are TensorFlow's own kernels: convert the model again "
        "without SELECT_TF_OPS, or supply them";
  }
  if (names.contains("edgetpu-custom-op")) {
    text += ". This file was compiled for an Edge TPU: use the one that went into that compiler";
  }
  return text;
}

}  // namespace pinnace::ops

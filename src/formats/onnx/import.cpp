#include "formats/onnx/import.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "formats/onnx/data_types.hpp"
#include "formats/onnx/node_order.hpp"
#include "formats/onnx/scope.hpp"
#include "formats/onnx/table.hpp"
#include "graph/type_check.hpp"

namespace pinnace::onnx {
namespace {

/// Collects the operators that Pinnace lacks, in a model's graphs and the functions that they call.
class MissingOperators {
 public:
  explicit MissingOperators(const Import& import) : import_(import) {}

  void refuse_any(const ModelProto& model) {
    visit(*model.graph, model.opsets);
    while (!unvisited_.empty()) {
      const FunctionProto& function = *unvisited_.back();
      unvisited_.pop_back();
      visit(function.body, function.opsets);
    }
    if (missing_.empty()) return;
    fail(ErrorCode::unsupported, "these operators are not supported: {}{}", join(missing_),
         has_odd_opset_ ? fmt::format("; opsets {} to {} can be read", kOldestOpset, kNewestOpset)
                        : "");
  }

 private:
  void visit(const GraphProto& graph, std::span<const OpsetProto> opsets) {
    for (const NodeProto& node : graph.nodes) {
      import_.budget.charge(opsets.size());
      const std::int64_t opset = opset_of(node, opsets);
      if (const FunctionProto* function = import_.function_for(node)) {
        if (called_.insert(function).second) unvisited_.push_back(function);
      } else if (find_lowering(node, opset) == nullptr) {
        missing_.insert(fmt::format("{} ({}, {})", node.op_type,
                                    node.domain.empty() ? "ai.onnx" : node.domain,
                                    opset == 0 ? "no opset" : fmt::format("opset {}", opset)));
        has_odd_opset_ |=
            node.domain.empty() && opset != 0 && (opset < kOldestOpset || opset > kNewestOpset);
      }
      for (const AttributeProto& attribute : node.attributes) {
        for (const GraphProto& inner : attribute.graphs) visit(inner, opsets);
      }
    }
  }

  const Import& import_;
  std::set<const FunctionProto*> called_;
  std::vector<const FunctionProto*> unvisited_;
  std::set<std::string> missing_;
  bool has_odd_opset_ = false;
};

TensorType input_type(const ValueInfoProto& input) {
  if (!input.other_kind.empty()) {
    fail(ErrorCode::unsupported, "it is {}, and only tensors are supported", input.other_kind);
  }
  TensorType type{data_type(input.data_type)};
  if (!input.shape) {
    fail(ErrorCode::unsupported, "the file gives it no shape, and its rank must be known");
  }
  for (const DimensionProto& dimension : *input.shape) {
    type.shape.push_back(std::max(dimension.size, kUnknown));
  }
  return type;
}

TensorType narrowed(TensorType type, const Shape& shape) {
  if (!fits(shape, type.shape)) {
    fail(ErrorCode::invalid_argument, "it is {}, and an ONNX model cannot change a fixed dimension",
         type);
  }
  type.shape = shape;
  return type;
}

TensorMetadata metadata_of(const ValueInfoProto& info, const Shape& shape) {
  TensorMetadata metadata;
  if (!info.shape || info.shape->size() != shape.rank()) return metadata;
  const auto is_named = [](const DimensionProto& dimension) { return !dimension.name.empty(); };
  if (std::ranges::none_of(*info.shape, is_named)) return metadata;
  for (const DimensionProto& dimension : *info.shape) {
    metadata.dimension_names.emplace_back(dimension.name);
  }
  return metadata;
}

/// `shapes` is empty, or has one for each input that sets some of its free dimensions.
Terms add_inputs(const GraphProto& graph, std::span<const Shape> shapes, Builder& builder,
                 EntryPoint& entry) {
  std::set<std::string_view> initialized;
  for (const TensorProto& tensor : graph.initializers) initialized.insert(tensor.name);
  Terms inputs;
  for (const ValueInfoProto& input : graph.inputs) {
    if (initialized.contains(input.name)) continue;
    with_context([&] { return fmt::format("input '{}'", input.name); },
                 [&] {
                   TensorType type = input_type(input);
                   if (!shapes.empty()) type = narrowed(type, shapes[inputs.size()]);
                   inputs.push_back(builder.input(std::string(input.name), type));
                 });
    Shape shape = inputs.back().shape();
    entry.metadata.push_back(metadata_of(input, shape));
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] == kUnknown) shape[axis] = 1;
    }
    entry.input_names.emplace_back(input.name);
    entry.default_input_shapes.push_back(shape);
  }
  return inputs;
}

Module import_for_shapes(const Bytes& file, const std::filesystem::path& path,
                         std::span<const Shape> shapes) {
  Budget budget(file.size());
  ModelProto model = parse_model(file.span(), budget);
  sort_nodes(model);
  require(model.graph.has_value(), "the ONNX file has no graph; it may be cut short");
  require(!model.opsets.empty(), "the ONNX file names no opset; it may be cut short");
  Import import{budget, {file, path, budget}};
  for (const FunctionProto& function : model.functions) {
    import.functions[{function.domain, function.name, function.overload}] = &function;
  }
  MissingOperators(import).refuse_any(model);

  Module module;
  Builder builder(budget);
  const Call call{model.opsets};
  const Terms inputs = add_inputs(*model.graph, shapes, builder, module.main);
  const Terms outputs = Scope(import, call, builder).lower(*model.graph, inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ValueInfoProto& declared = model.graph->outputs[i];
    require(declared.data_type == 0 || data_type(declared.data_type) == outputs[i].dtype(),
            "output '{}' is {}, but is declared as another type", declared.name,
            outputs[i].dtype());
    module.main.output_names.emplace_back(declared.name);
    module.main.metadata.push_back(metadata_of(declared, outputs[i].shape()));
  }
  module.main.graph = builder.finish(outputs);
  module.variables = std::move(import.variables);
  return module;
}

}  // namespace

Module import_module(const Bytes& file, const std::filesystem::path& path) {
  Module module = import_for_shapes(file, path, {});
  // Known shapes can decide a branch, and the one not taken need not suit them.
  module.reimport = [file, path = path.empty() ? path : std::filesystem::absolute(path)](
                        std::optional<std::size_t> /*signature*/, std::span<const Shape> shapes) {
    Module again = import_for_shapes(file, path, shapes);
    return Reimported{again.main.graph, std::move(again.variables)};
  };
  return module;
}

}  // namespace pinnace::onnx

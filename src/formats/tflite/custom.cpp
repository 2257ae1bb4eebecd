#include "formats/tflite/custom.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/tflite/table.hpp"
#include "graph/type_check.hpp"
#include "ops/custom.hpp"

namespace pinnace::tflite {
namespace {

/// Codes may share a name, so a message that gave them whole could be far larger than the file.
constexpr std::size_t kMaxReportedNameBytes = 256;

std::vector<ValueId> custom_inputs(Layer& layer) {
  std::vector<ValueId> inputs;
  for (std::size_t i = 0; i < layer.input_count(); ++i) {
    if (layer.is_variable_input(i)) {
      fail(ErrorCode::unsupported,
           "input {} is a variable tensor, and a custom operator cannot write to its inputs", i);
    }
    const ValueId value = layer.optional_input(i);
    inputs.push_back(value == kNoValue ? layer.integers({}) : value);
  }
  return inputs;
}

/// Whether the shapes that the file declares for the outputs were worked out for these inputs.
bool has_declared_inputs(const Layer& layer, const std::vector<ValueId>& inputs) {
  for (flatbuffers::uoffset_t i = 0; i < inputs.size(); ++i) {
    const bool is_given = layer.source().inputs()->Get(i) >= 0;
    if (is_given && !fits(layer.shape(inputs[i]), layer.declared_input(i).shape)) return false;
  }
  return true;
}

Shape with_unknown_sizes(Shape shape) {
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) shape[axis] = kUnknown;
  return shape;
}

}  // namespace

void lower_custom(Layer& layer) {
  require(layer.output_count() > 0, "it has no output");
  Subgraph& subgraph = layer.subgraph();
  const schema::Operator& source = layer.source();
  std::vector<ValueId> inputs = custom_inputs(layer);
  const bool shapes_hold = !subgraph.is_reshaped() || has_declared_inputs(layer, inputs);
  std::vector<TensorType> types;
  for (std::size_t i = 0; i < layer.output_count(); ++i) {
    layer.charge(sizeof(Value));
    TensorType& type = types.emplace_back(layer.declared_output(i));
    if (!shapes_hold) type.shape = with_unknown_sizes(type.shape);
  }
  const schema::OperatorCode& code =
      table_at(subgraph.file().model().operator_codes(), source.opcode_index(), "operator code");
  const std::string_view name = text(code.custom_code());
  const Bytes options = layer.custom_options();
  layer.charge(name.size() + options.size());
  ops::Custom op{.name = std::string(name),
                 .options = {reinterpret_cast<const char*>(options.data()), options.size()},
                 .outputs = join(types)};
  std::vector<Quantization> declared(types.size());
  std::ranges::transform(types, declared.begin(), &TensorType::quantization);
  Node node{.op = std::move(op),
            .inputs = std::move(inputs),
            .origins = {subgraph.name(source.outputs()->Get(0))}};
  layer.charge(sizeof(Node) + types.size() * node.origins[0].size());
  const std::vector<ValueId> outputs = subgraph.graph().add_node(std::move(node), declared).outputs;
  for (const ValueId y : outputs) layer.output_as_inferred(y);
}

void rethrow_with_custom_names(const File& file, const Error& error) {
  std::set<std::string> names;
  for (const schema::OperatorCode* code : used_operator_codes(file)) {
    if (is_left_to_caller(*code)) {
      names.emplace(text(code->custom_code()).substr(0, kMaxReportedNameBytes));
    }
  }
  if (names.empty()) throw error;
  fail(error.code(), "{}; the model also needs the custom operators {}", error.what(),
       ops::describe_custom_operators(names));
}

}  // namespace pinnace::tflite

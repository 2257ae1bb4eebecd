// The four LSTM layers. A file has a tensor for each gate, and the graph stacks them.

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/concatenate.hpp"
#include "ops/elements.hpp"
#include "ops/lstm.hpp"
#include "ops/repeat.hpp"
#include "ops/reshape.hpp"

namespace pinnace::armnn_file {
namespace {

using ops::Lstm;

/// Joins tensors along axis 0, where each row keeps its scale.
ValueId stack_rows(Layer& layer, std::vector<ValueId> parts) {
  const TensorType first = layer.type(parts.front());
  bool are_alike = !first.quantization.is_per_axis();
  for (const ValueId part : parts) {
    const TensorType type = layer.type(part);
    require(type.shape == first.shape && type.dtype == first.dtype && type.shape.rank() > 0,
            "its gates are {} and {}", first, type);
    require(type.quantization.axis == 0, "each gate needs one scale, or one for each row");
    are_alike = are_alike && type.quantization == first.quantization;
  }
  if (are_alike) return layer.add(ops::Concatenate{0}, std::move(parts));
  Quantization stacked;
  for (ValueId& part : parts) {
    const Quantization own = layer.type(part).quantization;
    layer.file().charge(first.shape[0] * (sizeof(float) + sizeof(std::int32_t)));
    for (std::int64_t row = 0; row < first.shape[0]; ++row) {
      const ops::Affine affine = ops::affine_of(own, row);
      stacked.scales.push_back(affine.scale);
      stacked.zero_points.push_back(static_cast<std::int32_t>(affine.zero_point));
    }
    part = layer.relabel(part, {});
  }
  return layer.relabel(layer.add(ops::Concatenate{0}, std::move(parts)), stacked);
}

/// Reads an LSTM's operands: as they are for an integer form, and as float32 for the other.
struct Cells {
  Layer& layer;
  bool is_integer;
  bool is_coupled;

  ValueId operand(ValueId value) const { return is_integer ? value : layer.real(value); }

  ValueId tensor(const schema::Tensor* held, std::string_view what) const {
    return operand(layer.tensor(held, what));
  }

  /// The first is the input gate's.
  ValueId gates(std::initializer_list<const schema::Tensor*> held, std::string_view what) const {
    std::vector<ValueId> parts;
    for (const schema::Tensor* gate : std::span(held).subspan(is_coupled ? 1 : 0)) {
      parts.push_back(tensor(gate, what));
    }
    return stack_rows(layer, std::move(parts));
  }

  /// The inputs of an Lstm that has no options.
  template <class Weights>
  std::vector<ValueId> basic_inputs(const Weights& w, std::size_t state, std::size_t cell) const {
    return {
        operand(layer.input(0)),
        operand(layer.input_of_rank(state, 2)),
        operand(layer.input_of_rank(cell, 2)),
        gates({w.x_input(), w.x_forget(), w.x_cell(), w.x_output()}, "a gate's weights"),
        gates({w.h_input(), w.h_forget(), w.h_cell(), w.h_output()}, "a gate's recurrent weights"),
        gates({w.bias_input(), w.bias_forget(), w.bias_cell(), w.bias_output()}, "a gate's bias")};
  }
};

template <class Table>
std::vector<ValueId> lstm_inputs(Layer& layer, bool is_integer) {
  const auto& options = layer.options<Table>();
  const auto& w = present(layer.table<Table>().weights(), "its weights");
  const Cells cells{layer, is_integer, options.coupled()};
  std::vector<ValueId> inputs = cells.basic_inputs(w, 1, 2);
  inputs.resize(Lstm::gate_scales + 1, kNoValue);
  if (options.peephole()) {
    inputs[Lstm::peephole] = cells.gates({w.c_input(), w.c_forget(), w.c_output()}, "a peephole");
  }
  if (options.layer_norm()) {
    inputs[Lstm::norm] = cells.gates(
        {w.norm_input(), w.norm_forget(), w.norm_cell(), w.norm_output()}, "a layer norm's gains");
  }
  if (options.projection()) {
    inputs[Lstm::projection] = cells.tensor(w.projection(), "its projection");
    if (w.bias_projection() != nullptr) {
      inputs[Lstm::projection_bias] = cells.tensor(w.bias_projection(), "its projection's bias");
    }
  }
  return inputs;
}

ops::CellActivation cell_activation(std::uint32_t code) {
  switch (code) {
    case 0: return ops::CellActivation::none;
    case 1: return ops::CellActivation::relu;
    case 3: return ops::CellActivation::relu6;
    case 4: return ops::CellActivation::tanh;
    case 6: return ops::CellActivation::logistic;
    default: refuse_enumerator(static_cast<int>(code), "activation");
  }
}

/// A clip that is not positive is none.
template <class Options>
Lstm lstm_with(const Options& options) {
  return {.coupled = options.coupled(),
          .cell_clip = std::max(options.cell_clip(), 0.0F),
          .projection_clip = std::max(options.projection_clip(), 0.0F)};
}

/// The first output is scratch memory to Arm NN's kernels, and here holds zeros.
void lower_lstm(Layer& layer) {
  const auto& options = layer.options<schema::Lstm>();
  Lstm op = lstm_with(options);
  op.activation = cell_activation(options.activation());
  layer.input_of_rank(0, 2);
  const std::vector<ValueId> results = layer.add_node(op, lstm_inputs<schema::Lstm>(layer, false));
  const Declared scratch = layer.declared_output();
  const Shape cell = layer.shape(results[2]);
  const Ints sizes = scratch.has_known_shape()
                         ? Ints(scratch.type.shape.begin(), scratch.type.shape.end())
                         : Ints{std::max<std::int64_t>(cell[0], 1), op.gates() * cell[1]};
  layer.output(
      layer.add(ops::BroadcastTo{}, {layer.scalar(0, scratch.type), layer.integers(sizes)}));
  for (const std::size_t index : {1, 2, 0}) layer.output(results[index]);
}

/// Before release 22.05 it had one output.
void lower_sequence_lstm(Layer& layer) {
  const auto& options = layer.options<schema::Lstm>();
  Lstm op = lstm_with(options);
  op.activation = cell_activation(options.activation());
  op.timing.time_major = options.time_major();
  const bool is_integer = layer.type(layer.input_of_rank(0, 3)).dtype == DataType::int8;
  if (is_integer && (options.layer_norm() || options.projection())) {
    fail(ErrorCode::unsupported,
         "in int8 a layer norm or a projection needs scales that the format does not store");
  }
  const std::vector<ValueId> results =
      layer.add_node(op, lstm_inputs<schema::Lstm>(layer, is_integer));
  if (layer.stored().outputs.size() > 1) {
    // Arm NN's reference backend never writes these, so files declare all sorts of shapes.
    layer.output_as_inferred(layer.convert(results[1], layer.declared_output(0).type));
    layer.output_as_inferred(layer.convert(results[2], layer.declared_output(1).type));
  }
  layer.output(results[0]);
}

void lower_q_lstm(Layer& layer) {
  const auto& options = layer.options<schema::QLstm>();
  Lstm op = lstm_with(options);
  op.hidden_scale = options.hidden_scale();
  op.hidden_zero_point = options.hidden_zero_point();
  layer.input_of_rank(0, 2);
  std::vector<ValueId> inputs = lstm_inputs<schema::QLstm>(layer, true);
  if (options.layer_norm()) {
    const std::array scales{options.input_scale(), options.forget_scale(), options.cell_scale(),
                            options.output_scale()};
    inputs[Lstm::gate_scales] = layer.floats(std::span(scales).last(op.gates()));
  }
  const std::vector<ValueId> results = layer.add_node(op, std::move(inputs));
  for (const std::size_t index : {1, 2, 0}) layer.output(results[index]);
}

/// The cell comes before the state, among its inputs and its outputs.
void lower_quantized_lstm(Layer& layer) {
  const auto& weights = present(layer.table<schema::QuantizedLstm>().weights(), "its weights");
  layer.input_of_rank(0, 2);
  const std::vector<ValueId> results =
      layer.add_node(Lstm{}, Cells{layer, true, false}.basic_inputs(weights, 2, 1));
  layer.output(results[2]);
  layer.output(results[0]);
}

}  // namespace

Lowerings recurrent_lowerings() {
  using Kind = schema::Layer;
  return {
      {Kind::Lstm, lower_lstm},
      {Kind::QLstm, lower_q_lstm},
      {Kind::QuantizedLstm, lower_quantized_lstm},
      {Kind::UnidirectionalSequenceLstm, lower_sequence_lstm},
  };
}

}  // namespace pinnace::armnn_file

// LSTM and its sequence forms. A file has a tensor for each gate, and the graph stacks them.

#include <algorithm>
#include <utility>
#include <vector>

#include "formats/tflite/recurrent.hpp"
#include "ops/concatenate.hpp"
#include "ops/elements.hpp"
#include "ops/lstm.hpp"
#include "ops/slice.hpp"

namespace pinnace::tflite {
namespace {

using ops::Lstm;

constexpr std::size_t kNoSuchInput = 1000;

/// Where one direction's inputs are. Each run of them starts with the input gate's.
struct LstmInputs {
  std::size_t weights;
  std::size_t state;  ///< The cell follows it.
  std::size_t norm = kNoSuchInput;
  std::size_t auxiliary_weights = kNoSuchInput;

  std::size_t recurrent() const { return weights + 4; }
  std::size_t peephole() const { return weights + 8; }
  std::size_t bias() const { return weights + 11; }
  std::size_t projection() const { return weights + 15; }
};

constexpr LstmInputs kOneWayInputs{.weights = 1, .state = 18, .norm = 20};
constexpr LstmInputs kForwardInputs{.weights = 1, .state = 35, .auxiliary_weights = 40};
constexpr LstmInputs kBackwardInputs{.weights = 18, .state = 37, .auxiliary_weights = 44};

/// Joins tensors of one shape along axis 0, where each row keeps its scale.
ValueId stack_rows(Layer& layer, std::vector<ValueId> parts) {
  const Shape shape = layer.shape(parts[0]);
  const bool is_quantized = !layer.type(parts[0]).quantization.empty();
  Quantization stacked;
  for (ValueId& part : parts) {
    const TensorType type = layer.type(part);
    require(type.shape == shape && shape.rank() > 0, "its gates have the shapes {} and {}", shape,
            type.shape);
    if (!is_quantized) continue;
    require(!type.quantization.empty() && type.quantization.axis == 0,
            "each gate's weights need one scale, or one for each row");
    layer.charge(std::max<std::int64_t>(shape[0], 0) * (sizeof(float) + sizeof(std::int32_t)));
    for (std::int64_t row = 0; row < shape[0]; ++row) {
      const ops::Affine affine = ops::affine_of(type.quantization, row);
      stacked.scales.push_back(affine.scale);
      stacked.zero_points.push_back(static_cast<std::int32_t>(affine.zero_point));
    }
    part = layer.relabel(part, {});
  }
  return layer.relabel(layer.add(ops::Concatenate{0}, std::move(parts)), stacked);
}

/// The stack of `count` inputs from `first`, or kNoValue if they are omitted.
ValueId stack_gates(Layer& layer, std::size_t first, std::size_t count) {
  if (first >= kNoSuchInput) return kNoValue;
  std::vector<ValueId> parts;
  parts.reserve(count);
  for (std::size_t i = 0; i < count; ++i) parts.push_back(recurrent_weights(layer, first + i));
  const auto omitted = static_cast<std::size_t>(std::ranges::count(parts, kNoValue));
  if (omitted == count) return kNoValue;
  require(omitted == 0, "inputs {} to {} must be there for all gates or for none", first,
          first + count - 1);
  return stack_rows(layer, std::move(parts));
}

ops::Affine intermediate_affine(const Layer& layer, std::size_t index) {
  const Quantization quantization = layer.declared_intermediate(index).quantization;
  require(quantization.scales.size() == 1 && quantization.scales[0] > 0,
          "intermediate {} must have one positive scale", index);
  return ops::affine_of(quantization);
}

/// Five intermediates give the scale of each gate's sum, and then that of the cell's output.
ValueId read_int16_gates(Layer& layer, Lstm& lstm, bool has_norm, bool has_projection) {
  const ops::Affine hidden = intermediate_affine(layer, 4);
  lstm.hidden_scale = hidden.scale;
  // Before a projection, TFLite stores the cell's output with the zero point negated.
  lstm.hidden_zero_point = has_projection ? -hidden.zero_point : hidden.zero_point;
  if (!has_norm) return kNoValue;
  std::vector<float> scales;
  for (std::size_t gate = lstm.coupled ? 1 : 0; gate < 4; ++gate) {
    scales.push_back(intermediate_affine(layer, gate).scale);
  }
  return layer.floats({lstm.gates()}, scales);
}

/// Twelve give, for each gate, the quantization of its sum and of its two products.
ValueId read_int8_products(Layer& layer, Lstm& lstm) {
  if (lstm.cell_clip >= 1) lstm.cell_clip = 0;  // The cell spans [-1, 1).
  std::vector<float> scales;
  for (std::size_t line = 0; line < 3; ++line) {
    for (std::size_t gate = lstm.coupled ? 1 : 0; gate < 4; ++gate) {
      const ops::Affine affine = intermediate_affine(layer, 3 * gate + line);
      scales.push_back(affine.scale);
      if (line > 0) lstm.product_zero_points.push_back(affine.zero_point);
    }
  }
  return layer.floats({3, lstm.gates()}, scales);
}

/// Sets what the intermediates say, and returns the gates' scales.
ValueId read_intermediates(Layer& layer, Lstm& lstm, bool has_norm, bool has_projection) {
  const std::size_t count = layer.intermediate_count();
  require(count == 5 || count == 12, "an int8 LSTM needs 5 or 12 intermediates, but has {}", count);
  return count == 5 ? read_int16_gates(layer, lstm, has_norm, has_projection)
                    : read_int8_products(layer, lstm);
}

template <class Options>
Lstm lstm_of(const Options& options, ops::Timing timing) {
  return {.timing = timing,
          .activation = cell_activation(options.fused_activation_function()),
          .cell_clip = options.cell_clip(),
          .projection_clip = options.proj_clip(),
          .input_quantization = row_quantization_of(options)};
}

ValueId add_lstm(Layer& layer, Lstm lstm, const LstmInputs& at, const Feed& feed) {
  lstm.coupled = layer.optional_input(at.weights) == kNoValue;
  require(lstm.coupled == (layer.optional_input(at.recurrent()) == kNoValue),
          "the input gate must have both its weights or neither");
  const std::size_t skipped = lstm.coupled ? 1 : 0;
  const auto stack = [&](std::size_t first, std::size_t count) {
    return stack_gates(layer, first + skipped, count - skipped);
  };
  const Shape recurrent = layer.shape(layer.input(at.recurrent() + 3));
  require(recurrent.rank() > 0, "the recurrent weights are a scalar");
  const std::int64_t batch = lstm.timing.batch(layer.shape(feed.x));
  const StateInput state(layer, at.state, batch, recurrent.back());
  const StateInput cell(layer, at.state + 1, batch, recurrent[0]);

  std::vector<ValueId> inputs{feed.x,
                              state.rows(),
                              cell.rows(),
                              stack(at.weights, 4),
                              stack(at.recurrent(), 4),
                              stack(at.bias(), 4),
                              stack(at.peephole(), 3),
                              stack(at.norm, 4),
                              recurrent_weights(layer, at.projection()),
                              layer.optional_input(at.projection() + 1),
                              kNoValue,
                              feed.auxiliary,
                              stack(at.auxiliary_weights, 4)};
  if (layer.type(feed.x).dtype == DataType::int8) {
    inputs[Lstm::gate_scales] = read_intermediates(layer, lstm, inputs[Lstm::norm] != kNoValue,
                                                   inputs[Lstm::projection] != kNoValue);
  }
  const std::vector<ValueId> results = layer.add_node(std::move(lstm), std::move(inputs));
  state.update(results[1]);
  cell.update(results[2]);
  return results[0];
}

ValueId slice_along(Layer& layer, ValueId value, std::int64_t axis, std::int64_t begin,
                    std::int64_t end) {
  return layer.add(ops::Slice{.axes = {axis}},
                   {value, layer.integers({begin}), layer.integers({end})});
}

/// The basic kernel's gates come as input, cell, forget and output.
ValueId reorder_basic_gates(Layer& layer, ValueId stacked, std::int64_t cells) {
  const Shape shape = layer.shape(stacked);
  require(shape[0] == ops::product_or_unknown(4, cells) && cells > 0,
          "{} is not for four gates of {} cells", shape, cells);
  std::vector<ValueId> gates;
  for (const std::int64_t gate : {0, 2, 1, 3}) {
    gates.push_back(slice_along(layer, stacked, 0, gate * cells, (gate + 1) * cells));
  }
  return layer.add(ops::Concatenate{0}, std::move(gates));
}

/// Inputs: x, the state, one matrix for them both, the bias and the cell. The state and the cell
/// are outputs, and so need not be variables.
void lower_basic_lstm(Layer& layer, const schema::LSTMOptions& options) {
  refuse_option(options.cell_clip() != 0 || options.proj_clip() != 0, "clip of the basic kernel");
  refuse_option(options.fused_activation_function() != schema::Activation::TANH,
                "fused_activation_function of the basic kernel, other than TANH,");
  const ValueId x = input_of_rank(layer, 0, 2);
  const ValueId matrix = input_of_rank(layer, 2, 2);
  const std::int64_t cells = layer.shape(matrix)[0] / 4;
  const std::int64_t width = layer.shape(matrix)[1];
  require(width >= cells, "the weights {} have no room for the state", layer.shape(matrix));
  const ValueId weights = reorder_basic_gates(layer, matrix, cells);
  const auto state = [&](std::size_t index) {
    return layer.is_variable_input(index) ? layer.state_input(index, {layer.shape(x)[0], cells})
                                          : layer.input(index);
  };
  const std::vector<ValueId> results = layer.add_node(
      Lstm{}, {x, state(1), state(4), slice_along(layer, weights, 1, 0, width - cells),
               slice_along(layer, weights, 1, width - cells, width),
               reorder_basic_gates(layer, input_of_rank(layer, 3, 1), cells)});
  if (layer.is_variable_input(1)) layer.update_input(1, results[1]);
  if (layer.is_variable_input(4)) layer.update_input(4, results[2]);
  layer.output(results[0]);
  layer.output(results[2]);
  // The other two outputs are scratch memory to TFLite's kernel.
  layer.output_as_inferred(kNoValue);
  layer.output_as_inferred(kNoValue);
}

void lower_lstm(Layer& layer) {
  const auto& options = layer.options<schema::LSTMOptions>();
  if (options.kernel_type() == schema::LSTMKernel::BASIC) return lower_basic_lstm(layer, options);
  refuse_option(options.kernel_type() != schema::LSTMKernel::FULL, "kernel_type, past BASIC,");
  layer.output(add_lstm(layer, lstm_of(options, {}), kOneWayInputs, {input_of_rank(layer, 0, 2)}));
}

/// As in TFLite, the weights' rank and not `diagonal_recurrent_tensors` says if they are diagonal.
void lower_sequence_lstm(Layer& layer) {
  const auto& options = layer.options<schema::UnidirectionalSequenceLSTMOptions>();
  layer.output(add_lstm(layer, lstm_of(options, {options.time_major()}), kOneWayInputs,
                        {input_of_rank(layer, 0, 3)}));
}

void lower_bidirectional_lstm(Layer& layer) {
  const auto& options = layer.options<schema::BidirectionalSequenceLSTMOptions>();
  const bool has_weights = layer.optional_input(kForwardInputs.auxiliary_weights + 1) != kNoValue;
  const bool time_major = layer.has_options() && options.time_major();
  lower_both_ways(layer, 39, has_weights, options.merge_outputs(), [&](const Feed& feed) {
    return add_lstm(layer, lstm_of(options, {time_major, feed.reverse}),
                    feed.reverse ? kBackwardInputs : kForwardInputs, feed);
  });
}

}  // namespace

Lowerings lstm_lowerings() {
  using enum schema::BuiltinOperator;
  return {
      {BIDIRECTIONAL_SEQUENCE_LSTM, lower_bidirectional_lstm},
      {LSTM, lower_lstm},
      {UNIDIRECTIONAL_SEQUENCE_LSTM, lower_sequence_lstm},
  };
}

}  // namespace pinnace::tflite

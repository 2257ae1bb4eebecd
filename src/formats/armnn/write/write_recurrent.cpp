// LSTM. The graph stacks the gates, and a file has a tensor for each.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "formats/armnn/write/writers.hpp"
#include "ops/elements.hpp"
#include "ops/lstm.hpp"

namespace pinnace::armnn_file {
namespace {

using ops::Lstm;
using Held = flatbuffers::Offset<schema::Tensor>;

/// Arm NN keeps a copy of the weights for each step that is a layer of its own.
constexpr std::int64_t kMostUnrolledSteps = 32;

/// The layer for one step, but for its inputs. Steps share their tables.
struct Cell {
  schema::Layer kind;
  flatbuffers::Offset<void> options;
  flatbuffers::Offset<void> weights;
};

class Gates {
 public:
  Gates(const Task& task, const Lstm& op)
      : task_(task), op_(op), form_(Lstm::form_of({task.operands})) {}

  /// In the order input, forget, cell and output, less the cell for a peephole.
  std::array<Held, 4> split(Lstm::Input index) const {
    std::array<Held, 4> gates{};
    if (!task_.has(index) && index != Lstm::bias) return gates;
    const Edge whole = task_.has(index) ? stored(index) : zeros(op_.gates() * cells());
    const std::int64_t skipped = op_.coupled ? 1 : 0;
    for (std::int64_t slot = 0; slot < whole.shape()[0] / cells(); ++slot) {
      Edge gate = rows_of(whole, slot * cells());
      if (index == Lstm::bias && form_ == Lstm::Form::uint8) gate.type.quantization = sum_scale();
      gates[slot + skipped] = hold(gate);
    }
    return gates;
  }

  Held projection() const {
    return task_.has(Lstm::projection) ? hold(stored(Lstm::projection)) : 0;
  }

  /// Arm NN's reader wants one with every projection, and decodes integers by their own scale.
  Held projection_bias(float hidden_scale = 1) const {
    if (!task_.has(Lstm::projection)) return 0;
    Edge bias = task_.has(Lstm::projection_bias) ? stored(Lstm::projection_bias)
                                                 : zeros(task_.inputs[Lstm::state].shape()[1]);
    if (form_ != Lstm::Form::real) {
      bias.type.quantization = {{hidden_scale * scale_of(Lstm::projection)}, {0}};
    }
    return hold(bias);
  }

  /// Old releases read an input gate's peephole, whether or not the layer has peepholes.
  Held unused_peephole() const { return hold(zeros(cells())); }

 private:
  std::int64_t cells() const { return task_.inputs[Lstm::cell].shape()[1]; }

  Held hold(const Edge& constant) const { return task_.net.held(constant, true).o; }

  Edge stored(Lstm::Input index) const {
    task_.constant(index, "weights");
    return form_ == Lstm::Form::real ? real(task_.net, task_.inputs[index]) : task_.inputs[index];
  }

  Edge zeros(std::int64_t count) const {
    Edge all = constant_of<std::int32_t>({count}, std::vector<std::int32_t>(count));
    if (form_ == Lstm::Form::real) all.type.dtype = DataType::float32;
    return all;
  }

  float scale_of(Lstm::Input index) const {
    return ops::affine_of(task_.inputs[index].type.quantization).scale;
  }

  Quantization sum_scale() const { return {{scale_of(Lstm::x) * scale_of(Lstm::weights)}, {0}}; }

  Edge rows_of(const Edge& whole, std::int64_t first) const {
    const std::size_t row = whole.constant.size() / whole.shape()[0];
    Edge gate{whole.type,
              whole.constant.share(whole.constant.span().subspan(first * row, cells() * row))};
    gate.type.shape[0] = cells();
    if (!whole.type.quantization.is_per_axis()) return gate;
    const auto scales = std::span(whole.type.quantization.scales).subspan(first, cells());
    if (std::ranges::count(scales, scales[0]) != cells()) cannot_hold("with a scale for each row");
    gate.type.quantization = {{scales[0]}, {0}};
    return gate;
  }

  const Task& task_;
  const Lstm& op_;
  Lstm::Form form_;
};

std::uint32_t activation_code(ops::CellActivation activation) {
  switch (activation) {
    case ops::CellActivation::relu: return 1;
    case ops::CellActivation::relu6: return 3;
    case ops::CellActivation::tanh: return 4;
    case ops::CellActivation::logistic: return 6;
    // With no activation, Arm NN's reference kernel leaves the cell out of the result.
    default: cannot_hold("with the activation {}", name_of(activation));
  }
}

Cell real_cell(const Task& task, const Lstm& op) {
  const Gates gates(task, op);
  const auto x = gates.split(Lstm::weights);
  const auto h = gates.split(Lstm::recurrent);
  const auto bias = gates.split(Lstm::bias);
  auto c = gates.split(Lstm::peephole);
  if (c[0].IsNull() && !op.coupled && !task.net.is_newest()) c[0] = gates.unused_peephole();
  const auto norm = gates.split(Lstm::norm);
  const Held projection = gates.projection();
  const auto weights = schema::CreateLstmWeights(task.net.builder(), x[1], x[2], x[3], h[1], h[2],
                                                 h[3], bias[1], bias[2], bias[3], x[0], h[0], c[0],
                                                 bias[0], projection, gates.projection_bias(), c[1],
                                                 c[2], norm[0], norm[1], norm[2], norm[3]);
  const auto options = schema::CreateLstmOptions(
      task.net.builder(), activation_code(op.activation), op.cell_clip, op.projection_clip,
      op.coupled, task.has(Lstm::peephole), task.has(Lstm::projection), task.has(Lstm::norm),
      op.timing.time_major);
  return {schema::Layer::Lstm, options.Union(), weights.Union()};
}

Cell int8_cell(const Task& task, const Lstm& op) {
  const Gates gates(task, op);
  const auto x = gates.split(Lstm::weights);
  const auto h = gates.split(Lstm::recurrent);
  const auto bias = gates.split(Lstm::bias);
  const auto c = gates.split(Lstm::peephole);
  const auto norm = gates.split(Lstm::norm);
  const Held projection = gates.projection();
  const ops::Affine hidden = op.hidden_scale == 0
                                 ? ops::affine_of(task.inputs[Lstm::state].type.quantization)
                                 : ops::Affine{op.hidden_scale, op.hidden_zero_point};
  const auto weights = schema::CreateQLstmWeights(
      task.net.builder(), x[1], x[2], x[3], h[1], h[2], h[3], bias[1], bias[2], bias[3], x[0], h[0],
      bias[0], projection, gates.projection_bias(hidden.scale), c[0], c[1], c[2], norm[0], norm[1],
      norm[2], norm[3]);
  std::array scales{0x1p-12F, 0x1p-12F, 0x1p-12F, 0x1p-12F};
  if (task.has(Lstm::gate_scales)) {
    std::copy_n(task.constant(Lstm::gate_scales, "scales").as<float>(), op.gates(),
                scales.end() - op.gates());
  }
  const auto options = schema::CreateQLstmOptions(
      task.net.builder(), op.coupled, task.has(Lstm::peephole), task.has(Lstm::projection),
      task.has(Lstm::norm), op.cell_clip, op.projection_clip, scales[0], scales[1], scales[2],
      scales[3], static_cast<std::int32_t>(hidden.zero_point), hidden.scale);
  return {schema::Layer::QLstm, options.Union(), weights.Union()};
}

Cell uint8_cell(const Task& task, const Lstm& op) {
  const Gates gates(task, op);
  const auto x = gates.split(Lstm::weights);
  const auto h = gates.split(Lstm::recurrent);
  const auto bias = gates.split(Lstm::bias);
  const auto weights =
      schema::CreateQuantizedLstmWeights(task.net.builder(), x[0], x[1], x[2], x[3], h[0], h[1],
                                         h[2], h[3], bias[0], bias[1], bias[2], bias[3]);
  return {schema::Layer::QuantizedLstm, {}, weights.Union()};
}

Cell cell_of(const Task& task, const Lstm& op) {
  if (task.has(Lstm::auxiliary)) cannot_hold("with an auxiliary input");
  if (task.inputs[Lstm::recurrent].shape().rank() == 1) cannot_hold("with diagonal weights");
  switch (Lstm::form_of({task.operands})) {
    case Lstm::Form::real: return real_cell(task, op);
    case Lstm::Form::int16_gates: return int8_cell(task, op);
    case Lstm::Form::uint8: return uint8_cell(task, op);
    case Lstm::Form::int8_products: break;
  }
  cannot_hold("with products of 8 bits");
}

/// Gives the new state and the new cell.
Edges add_step(Network& net, const Cell& layer, const Lstm& op, const Edge& x, const Edge& state,
               const Edge& cell) {
  if (layer.kind == schema::Layer::QuantizedLstm) {
    const Edges results = net.add_layer(layer.kind, {x, cell, state},
                                        std::array{cell.type, state.type}, {layer.weights});
    return {results[1], results[0]};
  }
  std::vector outputs{state.type, cell.type, state.type};
  if (layer.kind == schema::Layer::Lstm) {
    const Shape scratch{cell.shape()[0], op.gates() * cell.shape()[1]};
    outputs.insert(outputs.begin(), cell.with_shape(scratch));
  }
  const Edges results =
      net.add_layer(layer.kind, {x, state, cell}, outputs, {layer.options, layer.weights});
  // Old releases lend an unread output's memory to the next one, which only the last can afford.
  return {results[results.size() - 3], results[results.size() - 2]};
}

Edges write_lstm(const Task& task, const Lstm& op) {
  Network& net = task.net;
  const Cell layer = cell_of(task, op);
  const Edge& x = task.x();
  Edges now{task.inputs[Lstm::state], task.inputs[Lstm::cell]};
  const std::int64_t steps = op.timing.steps(x.shape());
  // The layer for a sequence only runs forwards, and its reference kernel keeps no last state.
  const bool reads_state = task.is_read[1] || task.is_read[2];
  if (layer.kind == schema::Layer::Lstm && steps > 1 && !op.timing.reverse && !reads_state) {
    const Edges results = net.add_layer(
        schema::Layer::UnidirectionalSequenceLstm, {x, now[0], now[1]},
        std::array{now[0].type, now[1].type, task.output()}, {layer.options, layer.weights});
    return {results[2], results[0], results[1]};
  }
  if (steps > kMostUnrolledSteps) {
    cannot_hold("of over {} steps that is reversed, is quantized or gives its last state",
                kMostUnrolledSteps);
  }
  const std::size_t time = op.timing.time_major ? 0 : 1;
  Shape frame = task.output().shape;
  if (steps > 1) frame[time] = 1;
  Edges states(steps);
  for (std::int64_t i = 0; i < steps; ++i) {
    const std::int64_t step = op.timing.reverse ? steps - 1 - i : i;
    const Edge row = steps == 1 ? x : slice_along(net, x, time, step, 1);
    now = add_step(net, layer, op, reshape(net, row, {now[0].shape()[0], x.shape().back()}), now[0],
                   now[1]);
    if (task.is_read[0]) states[step] = reshape(net, now[0], frame);
  }
  return {task.is_read[0] ? concatenate(net, states, time) : Edge{}, now[0], now[1]};
}

}  // namespace

Writers recurrent_writers() { return {writer<write_lstm>()}; }

}  // namespace pinnace::armnn_file

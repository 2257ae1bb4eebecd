// One step of an LSTM, in NNAPI's three forms. It has a tensor for each gate, and Lstm one for all.

#include <algorithm>

#include "layer.hpp"

namespace pinnace::nnapi {
namespace {

/// Where LSTM and QUANTIZED_LSTM have their tensors. A run of them starts with the input gate's.
namespace at {
constexpr std::size_t kInputWeights = 1;
constexpr std::size_t kRecurrentWeights = 5;
constexpr std::size_t kPeepholes = 9;
constexpr std::size_t kBiases = 12;
constexpr std::size_t kProjection = 16;
constexpr std::size_t kProjectionBias = 17;
constexpr std::size_t kState = 18;
constexpr std::size_t kCell = 19;
}  // namespace at

constexpr std::size_t kGates = 4;

/// Lstm takes no float16.
Value widened(Layer& layer, std::size_t index) {
  if (!layer.has(index)) return {};
  const bool is_half = layer.declared(index).code == OperandCode::tensor_float16;
  return is_half ? layer.cast(layer.input(index), DataType::float32) : layer.input(index);
}

/// Joins inputs along axis 0, where each row keeps its scale.
Value stack_inputs(Layer& layer, std::size_t first, std::size_t end) {
  std::vector<Value> parts;
  bool has_one_quantization = true;
  for (std::size_t i = first; i < end; ++i) {
    require(layer.shape(i) == layer.shape(first), "inputs ", first, " and ", i, " differ in shape");
    has_one_quantization &=
        layer.declared(i).quantization() == layer.declared(first).quantization();
    parts.push_back(widened(layer, i));
  }
  if (has_one_quantization) return layer.add("Concatenate", parts);

  const DataType dtype = layer.declared(first).dtype();
  Quantization rows;
  for (std::size_t i = first; i < end; ++i) {
    const auto count = static_cast<std::size_t>(layer.shape(i)[0]);
    rows.scales.insert(rows.scales.end(), count, layer.declared(i).scale);
    rows.zero_points.insert(rows.zero_points.end(), count, layer.declared(i).zero_point);
    parts[i - first] = layer.cast(parts[i - first], dtype);
  }
  return layer.cast(layer.add("Concatenate", parts), dtype, rows);
}

bool is_coupled(const Layer& layer) { return !layer.has(at::kInputWeights); }

/// The stack of `count` inputs, less the input gate's if that is coupled; or nothing if the
/// operation omits them all.
Value stack_gates(Layer& layer, std::size_t first, std::size_t count) {
  const std::size_t end = first + count;
  if (is_coupled(layer)) {
    require(!layer.has(first), "the input gate has no weights, so input ", first,
            " must be omitted");
    ++first;
  }
  for (std::size_t i = first; i < end; ++i) {
    if (layer.has(i)) return stack_inputs(layer, first, end);
  }
  return {};
}

/// The inputs of Lstm, up to the projection's bias.
std::vector<Value> lstm_inputs(Layer& layer, std::size_t norms) {
  for (const std::size_t required : {std::size_t{0}, at::kState, at::kCell})
    layer.input(required, 2);
  layer.input(at::kRecurrentWeights + 1, 2);
  return {widened(layer, 0),
          widened(layer, at::kState),
          widened(layer, at::kCell),
          stack_gates(layer, at::kInputWeights, kGates),
          stack_gates(layer, at::kRecurrentWeights, kGates),
          stack_gates(layer, at::kBiases, kGates),
          stack_gates(layer, at::kPeepholes, kGates - 1),
          stack_gates(layer, norms, kGates),
          widened(layer, at::kProjection),
          widened(layer, at::kProjectionBias)};
}

const char* cell_activation(std::int64_t code) {
  switch (code) {
    case 0: return "none";
    case 1: return "relu";
    case 3: return "relu6";
    case 4: return "tanh";
    case 6: return "logistic";
    default: fail(Result::bad_data, code, " is no activation of an LSTM");
  }
}

void lower_lstm(Layer& layer) {
  const DataType dtype = layer.declared(0).dtype();
  const std::vector<Value> results =
      layer.add_with_outputs("Lstm", lstm_inputs(layer, 23),
                             {{"coupled", is_coupled(layer)},
                              {"activation", cell_activation(layer.integer(20))},
                              {"cell_clip", layer.real(21)},
                              {"projection_clip", layer.real(22)}});
  const Shape cell = layer.shape(at::kCell);
  const Tensor scratch(dtype, {cell[0], cell[1] * (is_coupled(layer) ? 3 : 4)});
  layer.output(layer.constant(scratch));
  for (const std::size_t result : {1, 2, 0}) layer.output(layer.cast(results[result], dtype));
}

void lower_quantized_lstm(Layer& layer) {
  constexpr std::size_t kNorms = 20;
  constexpr std::size_t kGateScales = 26;
  const auto clip = [&](std::size_t index) { return layer.has(index) ? layer.real(index) : 0.0; };
  std::vector<Value> inputs = lstm_inputs(layer, kNorms);
  if (layer.has(kNorms + 1)) {
    std::vector<float> scales;
    for (std::size_t gate = is_coupled(layer) ? 1 : 0; gate < kGates; ++gate) {
      scales.push_back(static_cast<float>(layer.real(kGateScales + gate)));
      require(scales.back() > 0, "the scale of gate ", gate, " is not positive");
    }
    inputs.push_back(layer.constant(Tensor({std::ssize(scales)}, scales)));
  }
  const std::vector<Value> results =
      layer.add_with_outputs("Lstm", inputs,
                             {{"coupled", is_coupled(layer)},
                              {"cell_clip", clip(24)},
                              {"hidden_zero_point", layer.integer(30)},
                              {"hidden_scale", layer.real(31)}});
  Value state = results[1];
  // Lstm's own clip would ignore the zero point. After a single step, a Clamp can take its place.
  if (layer.has(at::kProjection) && clip(25) > 0) {
    state = layer.add("Clamp", {state}, {{"min", -clip(25)}, {"max", clip(25)}});
  }
  for (const Value result : {state, results[2], state}) layer.output(result);
}

void lower_quantized_16bit_lstm(Layer& layer) {
  const auto stack = [&](std::size_t first) { return stack_inputs(layer, first, first + kGates); };
  const std::vector<Value> results = layer.add_with_outputs(
      "Lstm", {layer.input(0, 2), layer.input(14), layer.input(13), stack(1), stack(5), stack(9)},
      {});
  layer.output(results[2]);
  layer.output(results[1]);
}

}  // namespace

OperationKinds recurrent_kinds() {
  const Slot int8 = one_of(only(OperandCode::tensor_quant8_symm));
  const Slot int16 = one_of(only(OperandCode::tensor_quant16_symm));
  const Slots real = 20 * kSame + kInt + 2 * kReal + kMayEnd + 4 * kSame;
  const Slots quantized = kSame + 8 * int8 + 3 * int16 + 4 * kBias + int8 + kBias + kSame +
                          5 * int16 + 6 * kReal + kInt + kReal;
  const Slots basic = 9 * kSame + 4 * kBias + int16 + kSame;
  return {
      {16, "LSTM", kFloats, {real}, 4 * kSame, lower_lstm},
      {95,
       "QUANTIZED_LSTM",
       only(OperandCode::tensor_quant8_asymm_signed),
       {quantized},
       kSame + int16 + kSame,
       lower_quantized_lstm},
      {73,
       "QUANTIZED_16BIT_LSTM",
       only(OperandCode::tensor_quant8_asymm),
       {basic},
       int16 + kSame,
       lower_quantized_16bit_lstm},
  };
}

}  // namespace pinnace::nnapi

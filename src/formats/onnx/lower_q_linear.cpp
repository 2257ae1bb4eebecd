// ONNX Runtime's operators on quantized tensors. Each is lowered as it is defined, in real numbers,
// and a pass puts it on integers.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "formats/onnx/layer.hpp"
#include "formats/onnx/scaling.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "formats/onnx/windows.hpp"
#include "ops/pool.hpp"
#include "ops/softmax.hpp"

namespace pinnace::onnx {
namespace {

/// The scale at input `first` and the zero point after it, which are for a whole tensor.
Scaling one_scaling(Layer& layer, std::size_t first) {
  const Term zero_point = layer.optional_input(first + 1);
  return {as_scalar(layer.input(first)), zero_point ? as_scalar(zero_point) : zero_point};
}

/// Of the input that its scale and its zero point follow.
Term real_input(Layer& layer, std::size_t index) {
  return dequantize(layer.input(index), one_scaling(layer, index + 1));
}

template <Term (*apply)(Layer&, Term)>
Term lower_q_linear_unary(Layer& layer) {
  return quantize(apply(layer, real_input(layer, 0)), one_scaling(layer, 3),
                  {layer.input(0).dtype()});
}

template <ops::Binary::Kind kind>
Term lower_q_linear_binary(Layer& layer) {
  const Term a = real_input(layer, 0);
  const Term y = binary(kind, a, real_input(layer, 3));
  return quantize(y, one_scaling(layer, 6), {layer.input(0).dtype()});
}

Term real_sigmoid(Layer& /*layer*/, Term x) { return unary(ops::Unary::Kind::logistic, x); }

Term real_leaky_relu(Layer& layer, Term x) {
  return emit(ops::Unary{ops::Unary::Kind::leaky_relu, layer.real("alpha", 0.01F)}, {x});
}

Term real_softmax(Layer& layer, Term x) {
  const std::int64_t axis = axis_of(x, layer.integer("axis", -1));
  if (layer.integer("opset") >= 13 || axis == x.rank() - 1) return emit(ops::Softmax{axis}, {x});
  const Term shape = shape_of(layer.input(0));
  const Term rows = reshape(x, list_of({slice(shape, 0, 0, axis), -1}));
  return reshape(emit(ops::Softmax{}, {rows}), shape);
}

Term real_average_pool(Layer& layer, Term x) {
  require(layer.attribute("kernel_shape") != nullptr, "the attribute 'kernel_shape' is missing");
  ops::Pool pool{
      .kind = ops::Pool::Kind::average,
      .kernel = spatial_list(layer, "kernel_shape", std::max<std::int64_t>(x.rank() - 2, 1), 1),
      .window = read_window(layer, x),
      .count_padding = layer.flag("count_include_pad"),
      .round_up = layer.flag("ceil_mode") && layer.text("auto_pad") != "VALID"};
  if (pool.count_padding && pool.round_up && pool.window.padding == ops::Padding::given) {
    // Unlike AveragePool, it counts the taps that overhang the padding too. No window starts past
    // the input.
    pool.round_up = false;
    for (std::size_t axis = 0; axis < pool.kernel.size(); ++axis) {
      std::int64_t& after = pool.window.pads_after[axis];
      after = std::min(after + pool.window.strides[axis], pool.kernel[axis]) - 1;
    }
  }
  if (layer.flag("channels_last")) return emit(pool, {x});
  return channels_first(emit(pool, {channels_last(x)}));
}

Term real_global_average_pool(Layer& layer, Term x) {
  const std::int64_t first = layer.flag("channels_last") ? 1 : 2;
  return reduce(ops::Reduce::Kind::mean, x, axis_range(first, first + x.rank() - 2), true);
}

Term lower_q_linear_concat(Layer& layer) {
  Terms parts{real_input(layer, 2)};
  for (std::size_t i = 5; i < layer.input_count(); i += 3) parts.push_back(real_input(layer, i));
  return quantize(concatenate(parts, layer.integer("axis")), one_scaling(layer, 0),
                  {layer.input(2).dtype()});
}

Term lower_q_linear_where(Layer& layer) {
  const Scaling of_result = one_scaling(layer, 7);
  const auto branch = [&](std::size_t index) {
    return quantize(real_input(layer, index), of_result, {layer.input(index).dtype()});
  };
  const Term if_true = branch(1);
  return select(layer.input(0), if_true, branch(4));
}

}  // namespace

std::span<const Row> q_linear_rows() {
  static constexpr Row kRows[] = {
      {"com.microsoft.QLinearAdd", 1, lower_q_linear_binary<ops::Binary::Kind::add>},
      {"com.microsoft.QLinearAveragePool", 1, lower_q_linear_unary<real_average_pool>},
      {"com.microsoft.QLinearConcat", 1, lower_q_linear_concat},
      {"com.microsoft.QLinearGlobalAveragePool", 1, lower_q_linear_unary<real_global_average_pool>},
      {"com.microsoft.QLinearLeakyRelu", 1, lower_q_linear_unary<real_leaky_relu>},
      {"com.microsoft.QLinearMul", 1, lower_q_linear_binary<ops::Binary::Kind::multiply>},
      {"com.microsoft.QLinearSigmoid", 1, lower_q_linear_unary<real_sigmoid>},
      {"com.microsoft.QLinearSoftmax", 1, lower_q_linear_unary<real_softmax>},
      {"com.microsoft.QLinearWhere", 1, lower_q_linear_where},
  };
  return kRows;
}

}  // namespace pinnace::onnx

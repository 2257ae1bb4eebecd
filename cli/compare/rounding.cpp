#include "rounding.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "operators.hpp"

namespace pinnace::cli::compare {
namespace {

using Ints = std::vector<std::int64_t>;

/// Winograd's transforms add inputs with factors of up to 8, which then cancel.
constexpr double kWinogradGrowth = 4;

/// A hybrid layer's state may round the other way as it is quantized, and that feeds back.
constexpr double kHybridFeedback = 4.0 / 127;

double wide_unit(DataType dtype) { return dtype == DataType::float64 ? 0x1p-50 : 0x1p-21; }

/// That of 16-bit intermediates, or 0 if there are none.
double narrow_unit(DataType dtype, bool reduced_precision) {
  if (dtype == DataType::bfloat16) return 0x1p-7;
  if (reduced_precision && dtype != DataType::float64) return 0x1p-8;
  return dtype == DataType::float16 ? 0x1p-10 : 0;
}

/// What may be flushed to zero, or lose digits among the subnormals of float16.
double underflow(DataType dtype, bool may_be_narrow) {
  if (may_be_narrow && dtype != DataType::bfloat16) return 0x1p-22;
  return dtype == DataType::float64 ? 0x1p-1022 : 0x1p-126;
}

double elements_of(const Tensor& tensor) {
  return static_cast<double>(tensor.shape().element_count());
}

double dimension(const Tensor& tensor, std::int64_t axis) {
  const Shape& shape = tensor.shape();
  return static_cast<double>(
      shape[axis < 0 ? axis + static_cast<std::int64_t>(shape.rank()) : axis]);
}

double longest_axis(const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  return shape.rank() == 0 ? 1 : static_cast<double>(std::ranges::max(shape));
}

double largest_input(const Call& call, std::size_t index) {
  return largest_finite(
      numbers_of(*call.inputs[index], call.node.inputs[index]->type.quantization));
}

bool may_use_winograd(const Call& call) {
  if (call.node.op != "Convolution" || attribute<std::int64_t>(call.node, "groups") != 1) {
    return false;
  }
  const Ints strides = *attribute<Ints>(call.node, "strides");
  return terms_of_sum(call) > dimension(*call.inputs[1], -1) &&
         std::ranges::all_of(strides, [](std::int64_t stride) { return stride == 1; });
}

/// The error of a tile follows its largest input, and a backend's tiles may lie anywhere.
void raise_to_largest_of_channel(std::span<float> magnitudes, std::size_t channels) {
  std::vector<float> largest(channels);
  for (std::size_t i = 0; i < magnitudes.size(); ++i) {
    largest[i % channels] = std::max(largest[i % channels], magnitudes[i]);
  }
  for (std::size_t i = 0; i < magnitudes.size(); ++i) magnitudes[i] = largest[i % channels];
}

/// For each result, the sum of the magnitudes of its terms: the same node on magnitudes.
Numbers sum_of_magnitudes(Call call) {
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.inputs[i] || !is_real(call.node.inputs[i]->type)) continue;
    const Numbers reals = numbers_of(*call.inputs[i], call.node.inputs[i]->type.quantization);
    call.inputs[i] = Tensor(DataType::float32, call.inputs[i]->shape());
    call.node.inputs[i]->type.quantization = {};
    std::ranges::transform(reals, call.inputs[i]->values<float>().begin(), [](double real) {
      return std::isnan(real) ? HUGE_VALF : static_cast<float>(std::abs(real));
    });
  }
  std::erase_if(call.node.attributes,
                [](const Attribute& each) { return each.name == "input_quantization"; });
  if (may_use_winograd(call)) {
    raise_to_largest_of_channel(call.inputs[0]->values<float>(), call.inputs[0]->shape().back());
  }
  Numbers sums = numbers_of(call.evaluate()[0]);
  std::ranges::replace_if(sums, [](double sum) { return std::isnan(sum); }, HUGE_VAL);
  return sums;
}

/// A result is made of `count` rounded terms, each of about this size.
struct Terms {
  double count;
  double size;
};

Terms recurrent_terms(const Call& call, double largest_result) {
  const Tensor& x = *call.inputs[0];
  const Tensor& state = *call.inputs[1];
  const double steps = elements_of(x) / std::max(1.0, dimension(x, -1) * dimension(state, 0));
  const double gate = dimension(x, -1) + dimension(state, -1) + 4;
  return {steps * gate * (call.node.op == "Lstm" ? 4 : 1), std::max(1.0, largest_result)};
}

bool is_recurrent(const NodePlacement& node) {
  return is_one_of(node, {"Gru", "Lstm", "Rnn", "Svdf"});
}

/// For all but sums.
Terms terms_of(const Call& call, double largest_result) {
  const NodePlacement& node = call.node;
  const Tensor& x = *call.inputs[0];
  if (is_one_of(node, {"Binary atan2", "Binary power"})) return {8, 1};
  if (is_one_of(node, {"Binary", "Dequantize", "Unary leaky_relu", "Unary sqrt", "Unary square"})) {
    return {x.dtype() == DataType::complex64 ? 8.0 : 1.0, std::min(1.0, largest_result)};
  }
  if (node.op == "Unary") return {4, 1};
  if (node.op == "Softmax") {
    const double classes = dimension(x, *attribute<std::int64_t>(node, "axis"));
    return {classes + 16, *attribute<bool>(node, "log") ? 1 : 1 / classes};
  }
  if (node.op == "Attention") {
    return {dimension(x, -1) + dimension(*call.inputs[1], -2), largest_input(call, 2) / 4};
  }
  if (is_recurrent(node)) return recurrent_terms(call, largest_result);
  if (is_one_of(node, {"Fft", "RealFft"})) return {4 * longest_axis(x), largest_input(call, 0)};
  if (is_one_of(node, {"GridSample", "Resample", "Resize", "RoiAlign"})) {
    // A coordinate is rounded in proportion to its size.
    return {8 + longest_axis(x) + longest_axis(call.outputs[0]), largest_input(call, 0)};
  }
  return {16 + longest_axis(x), largest_result};
}

Bounds float_bounds(const Call& call, const Tensor& output, bool reduced_precision) {
  Bounds bounds = numbers_of(output);
  if (is_exact_on_floats(call.node)) {
    std::ranges::fill(bounds, underflow(output.dtype(), /*may_be_narrow=*/false));
    return bounds;
  }
  const double largest_result = largest_finite(bounds);
  for (double& result : bounds) result = std::isfinite(result) ? std::abs(result) : 0;

  const double wide = wide_unit(output.dtype());
  const double narrow = narrow_unit(output.dtype(), reduced_precision);
  const double least = underflow(output.dtype(), narrow != 0);
  // Terms that are alike round the same way, so that their errors add up.
  const auto of_result = [&](double terms) { return wide * std::max(1.0, terms / 8) + narrow; };

  if (is_sum(call.node) && output.dtype() != DataType::complex64) {
    const double terms = terms_of_sum(call);
    const double of_magnitudes = (wide * std::max(1.0, std::sqrt(terms) / 4) + narrow / 4) *
                                 (may_use_winograd(call) ? kWinogradGrowth : 1);
    const Numbers magnitudes = sum_of_magnitudes(call);
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      bounds[i] = of_result(terms) * bounds[i] + of_magnitudes * magnitudes[i] + least;
    }
    return bounds;
  }
  const auto [terms, size] = terms_of(call, largest_result);
  const double feedback = is_recurrent(call.node) && is_hybrid(call.node) ? kHybridFeedback : 0;
  const double of_terms = (wide * terms + narrow * std::sqrt(terms) + feedback) * size;
  for (double& bound : bounds) bound = of_result(terms) * bound + of_terms + least;
  return bounds;
}

double integer_bound(const Call& call, const TensorType& type) {
  const NodePlacement& node = call.node;
  if (node.op == "DynamicQuantize") return 1;
  if (type.quantization.empty() || copies_elements(node) || is_recurrent(node)) return 0;
  return node.op == "ScatterNd" ? elements_of(*call.inputs[1]) : 1;  // Each update is rounded.
}

}  // namespace

double rounding_unit(DataType dtype, bool reduced_precision) {
  return wide_unit(dtype) + narrow_unit(dtype, reduced_precision);
}

double terms_of_sum(const Call& call) {
  const NodePlacement& node = call.node;
  const Tensor& x = *call.inputs[0];
  if (node.op == "MatMul") return dimension(x, *attribute<bool>(node, "transpose_a") ? -2 : -1);
  if (node.op == "Reduce") return elements_of(x) / std::max(1.0, elements_of(call.outputs[0]));
  if (node.op == "Pool") {
    const Ints kernel = *attribute<Ints>(node, "kernel");
    return std::accumulate(kernel.begin(), kernel.end(), 1.0, std::multiplies<double>());
  }
  return elements_of(*call.inputs[1]) / std::max(1.0, dimension(*call.inputs[1], 0));
}

std::vector<Bounds> rounding_bounds(const Call& call, bool reduced_precision) {
  std::vector<Bounds> all;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    const Tensor& output = call.outputs[i];
    all.push_back(holds_floats(output.dtype())
                      ? float_bounds(call, output, reduced_precision)
                      : Bounds(output.shape().element_count(),
                               integer_bound(call, call.node.outputs[i].type)));
  }
  return all;
}

}  // namespace pinnace::cli::compare

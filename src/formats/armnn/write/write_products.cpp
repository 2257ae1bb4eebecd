// Weighted sums, and attention.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/allowance.hpp"
#include "base/sizes.hpp"
#include "formats/armnn/write/windows.hpp"
#include "formats/armnn/write/writers.hpp"
#include "ops/attention.hpp"
#include "ops/convolution.hpp"
#include "ops/elements.hpp"
#include "ops/fully_connected.hpp"
#include "ops/mat_mul.hpp"
#include "ops/quantize.hpp"
#include "ops/transposed_convolution.hpp"

namespace pinnace::armnn_file {
namespace {

/// The operands of a weighted sum, in types that Arm NN multiplies. The weights' first axis is that
/// of the output's channels.
struct Sum {
  Edge x;
  Edge weights;
  std::optional<Edge> bias;
  TensorType output;
};

/// Arm NN reads a bias by its own scales.
Quantization bias_scales(const Edge& x, const Edge& weights) {
  Quantization scales{weights.type.quantization.scales};
  for (float& scale : scales.scales) scale *= x.type.quantization.scales.front();
  scales.zero_points.resize(scales.scales.size());
  return scales;
}

/// The same real numbers in the other type of bytes.
Edge with_other_sign(const Edge& weights) {
  const bool is_signed = weights.type.dtype == DataType::int8;
  Quantization quantization = weights.type.quantization;
  for (std::int32_t& zero_point : quantization.zero_points) zero_point += is_signed ? 128 : -128;
  return computed(ops::Quantize{is_signed ? DataType::uint8 : DataType::int8}, {weights},
                  quantization);
}

bool has_native_integers(const Sum& sum, bool takes_channel_scales) {
  const TensorType& weights = sum.weights.type;
  if (!sum.x.is_quantized() || sum.output.dtype != sum.x.type.dtype) return false;
  if (sum.bias && sum.bias->type.dtype != DataType::int32) return false;
  if (!weights.quantization.is_per_axis()) return weights.dtype == sum.x.type.dtype;
  return takes_channel_scales && size_of(sum.x.type.dtype) == 1 &&
         weights.dtype == DataType::int8 &&
         std::ranges::all_of(weights.quantization.zero_points, [](int zero) { return zero == 0; });
}

Edge real_bias(Network& net, const Edge& bias, DataType dtype) {
  if (!bias.is_quantized() || !bias.is_constant()) return convert(net, bias, {dtype});
  std::vector<double> values(bias.shape().element_count());
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    values[i] = ops::read_real(bias.operand(), i);
  return convert(net, constant_of<double>(bias.shape(), values), {dtype});
}

/// What Arm NN has no integer kernel for, hybrid products among them, is computed in floats.
Sum sum_of(const Task& task, const Edge& weights, bool takes_channel_scales) {
  Sum sum{task.x(), weights, {}, task.output()};
  if (task.has(2)) sum.bias = task.inputs[2];
  if (sum.output.dtype == DataType::int32) cannot_hold("that gives its sums as int32");
  if (sum.x.is_quantized()) {
    if (sum.bias && !sum.bias->is_constant()) {
      cannot_hold("with a bias of integers that a run computes");
    }
    if (sum.bias) sum.bias->type.quantization = bias_scales(sum.x, weights);
    const DataType wanted =
        weights.type.quantization.is_per_axis() ? DataType::int8 : sum.x.type.dtype;
    const bool are_bytes = size_of(wanted) == 1 && size_of(weights.type.dtype) == 1;
    if (weights.is_constant() && are_bytes && weights.type.dtype != wanted) {
      sum.weights = with_other_sign(weights);
    }
    if (has_native_integers(sum, takes_channel_scales)) return sum;
    sum.x = real(task.net, sum.x);
  }
  sum.weights = convert(task.net, sum.weights, sum.x.type);
  if (sum.bias) sum.bias = real_bias(task.net, *sum.bias, sum.x.type.dtype);
  sum.output = sum.x.with_shape(sum.output.shape);
  return sum;
}

/// Puts the weights and the bias where the file's version has them.
Edge add_sum(Network& net, schema::Layer kind, const Sum& sum, flatbuffers::Offset<void> options) {
  const bool as_inputs =
      kind == schema::Layer::Convolution3d ||
      (net.layout().weights_as_inputs && kind != schema::Layer::TransposeConvolution2d);
  if (!as_inputs) {
    return net.add(kind, {sum.x}, sum.output,
                   {options, net.held(sum.weights), sum.bias ? net.held(*sum.bias) : 0});
  }
  Edges inputs{sum.x, sum.weights};
  if (sum.bias) inputs.push_back(*sum.bias);
  return net.add(kind, inputs, sum.output, {options});
}

void make_image(Network& net, Sum& sum) {
  sum.x = reshape(net, sum.x, as_image(sum.x.shape()));
  sum.weights = reshape(net, sum.weights, as_image(sum.weights.shape()));
  sum.output.shape = as_image(sum.output.shape);
}

/// Channels [first, first + count) of weights or of a bias.
Edge channels_of(Network& net, const Edge& whole, std::int64_t first, std::int64_t count) {
  if (!whole.is_constant()) return slice_along(net, whole, 0, first, count);
  const std::size_t row = whole.constant.size() / whole.shape()[0];
  Edge part{whole.type,
            whole.constant.share(whole.constant.span().subspan(first * row, count * row))};
  part.type.shape[0] = count;
  Quantization& scales = part.type.quantization;
  if (scales.is_per_axis()) {
    scales.scales = {scales.scales.begin() + first, scales.scales.begin() + first + count};
    scales.zero_points.resize(count);  // They are all 0.
  }
  return part;
}

/// From [channels × multiplier, height, width, 1].
Edge depthwise_weights(Network& net, const Edge& weights, std::int64_t channels) {
  if (!net.layout().old_depthwise_weights) return transpose(net, weights, {3, 1, 2, 0});
  const Shape& shape = weights.shape();
  const Edge plain{{weights.type.dtype, {channels, shape[0] / channels, shape[1], shape[2]}},
                   weights.constant};
  // Several scales stay in the order of the output's channels, and are said to lie along axis 0.
  Edge old = transpose(net, plain, {1, 0, 2, 3});
  old.type.quantization = weights.type.quantization;
  return old;
}

Edge add_convolution(Network& net, schema::Layer kind, Sum sum, const ops::WindowAxes& axes) {
  const auto& [z, y, x] = axes;
  if (sum.x.shape().rank() == 5) {
    sum.weights = transpose(net, sum.weights, {1, 2, 3, 4, 0});
    const auto options = schema::CreateConvolution3dOptions(
        net.builder(), narrow(x.pad_before), narrow(pad_after(x)), narrow(y.pad_before),
        narrow(pad_after(y)), narrow(z.pad_before), narrow(pad_after(z)), narrow(x.stride),
        narrow(y.stride), narrow(z.stride), narrow(x.dilation), narrow(y.dilation),
        narrow(z.dilation), sum.bias.has_value());
    return add_sum(net, schema::Layer::Convolution3d, sum, options.Union());
  }
  if (!net.is_newest() && net.is_made_by(sum.x, schema::Layer::Pad)) {
    // Old releases fold any Pad into the convolution after it, as if it put zeros around the image.
    sum.x = net.add(schema::Layer::Reshape, {sum.x}, sum.x.type, {net.list(sum.x.shape()).Union()});
  }
  const auto options = schema::CreateConvolution2dOptions(
      net.builder(), narrow(x.pad_before), narrow(pad_after(x)), narrow(y.pad_before),
      narrow(pad_after(y)), narrow(x.stride), narrow(y.stride), narrow(x.dilation),
      narrow(y.dilation), sum.bias.has_value(), schema::Layout::NHWC);
  return add_sum(net, kind, sum, options.Union());
}

bool has_group_for_each_channel(const ops::Convolution& op, const Shape& x) {
  return op.groups > 1 && op.groups == x.back() && x.rank() <= 4;
}

Edge write_convolution(const Task& task, const ops::Convolution& op) {
  Network& net = task.net;
  const ops::WindowAxes axes = op.axes({task.operands});
  Sum sum = sum_of(task, task.inputs[1], true);
  make_image(net, sum);
  if (has_group_for_each_channel(op, sum.x.shape())) {
    sum.weights = depthwise_weights(net, sum.weights, op.groups);
    return add_convolution(net, schema::Layer::DepthwiseConvolution2d, sum, axes);
  }
  const std::size_t last = sum.x.shape().rank() - 1;
  const std::int64_t in = sum.x.shape().back() / op.groups;
  const std::int64_t out = sum.output.shape.back() / op.groups;
  Edges results;
  for (std::int64_t group = 0; group < op.groups; ++group) {
    Sum part{slice_along(net, sum.x, last, group * in, in),
             channels_of(net, sum.weights, group * out, out),
             {},
             sum.output};
    if (sum.bias) part.bias = channels_of(net, *sum.bias, group * out, out);
    part.output.shape[last] = out;
    results.push_back(add_convolution(net, schema::Layer::Convolution2d, part, axes));
  }
  return concatenate(net, results, last);
}

Edge write_transposed_convolution(const Task& task, const ops::TransposedConvolution& op) {
  Network& net = task.net;
  const auto [z, y, x] = op.axes({task.operands});
  if (task.x().shape().rank() > 4) cannot_hold("over three spatial axes");
  if (y.dilation != 1 || x.dilation != 1) cannot_hold("with dilations");
  Sum sum = sum_of(task, task.inputs[1], true);
  make_image(net, sum);
  // A file cannot ask for more output than the taps reach, so zeros lengthen the input.
  const auto spare = [](const ops::WindowAxis& axis) {
    return (axis.input - 1) * axis.stride + axis.kernel - axis.pad_before - axis.output;
  };
  const auto added = [&](const ops::WindowAxis& axis) {
    return (std::max<std::int64_t>(-spare(axis), 0) + axis.stride - 1) / axis.stride;
  };
  const auto zero = static_cast<double>(ops::affine_of(sum.x.type.quantization).zero_point);
  sum.x = pad(net, sum.x, {0, 0, 0, added(y), 0, added(x), 0, 0}, zero);
  const auto options = schema::CreateTransposeConvolution2dOptions(
      net.builder(), narrow(x.pad_before), narrow(spare(x) + added(x) * x.stride),
      narrow(y.pad_before), narrow(spare(y) + added(y) * y.stride), narrow(x.stride),
      narrow(y.stride), sum.bias.has_value(), schema::Layout::NHWC);
  return add_sum(net, schema::Layer::TransposeConvolution2d, sum, options.Union());
}

/// Old releases read only the first of a matrix's scales.
Edge add_fully_connected(const Task& task, const Edge& weights) {
  Network& net = task.net;
  Sum sum = sum_of(task, weights, net.is_newest());
  const std::int64_t out = weights.shape()[0];
  const std::int64_t rows = sum.output.shape.element_count() / out;
  sum.x = reshape(net, sum.x, {rows, weights.shape()[1]});
  sum.output.shape = {rows, out};
  const bool is_constant = weights.is_constant() && (!sum.bias || sum.bias->is_constant());
  const auto options =
      schema::CreateFullyConnectedOptions(net.builder(), sum.bias.has_value(), true, is_constant);
  return add_sum(net, schema::Layer::FullyConnected, sum, options.Union());
}

Edge write_fully_connected(const Task& task, const ops::FullyConnected& /*op*/) {
  return add_fully_connected(task, task.inputs[1]);
}

Edge batch_mat_mul(Network& net, const Edge& a, const Edge& b, const TensorType& output,
                   const ops::MatMul& op = {}) {
  const Edges inputs = of_one_rank(net, a, b);
  const auto options =
      schema::CreateBatchMatMulOptions(net.builder(), op.transpose_a, op.transpose_b);
  return net.add(schema::Layer::BatchMatMul, inputs, output, {options.Union()});
}

Edge write_mat_mul(const Task& task, const ops::MatMul& op) {
  Network& net = task.net;
  const Edge& b = task.inputs[1];
  const bool has_fixed_bias = !task.has(2) || task.inputs[2].is_constant();
  if (b.is_constant() && b.shape().rank() == 2 && !op.transpose_a && has_fixed_bias) {
    return add_fully_connected(task, op.transpose_b ? b : transpose(net, b, {1, 0}));
  }
  const Sum sum = sum_of(task, b, false);
  if (!sum.bias) return batch_mat_mul(net, sum.x, sum.weights, sum.output, op);
  // The product must not be rounded before the bias joins it.
  const Edge a = sum.x.is_quantized() ? real(net, sum.x) : sum.x;
  const Edge y =
      batch_mat_mul(net, a, convert(net, sum.weights, a.type), a.with_shape(sum.output.shape), op);
  return binary(net, schema::BinaryKind::Add, y, real_bias(net, *sum.bias, a.type.dtype));
}

/// What to add to the scores [length, key length] so that each query sees only its own keys.
Edge window_mask(const Task& task, const ops::Attention& op, std::int64_t length,
                 std::int64_t keys) {
  check_memory_could_hold(byte_size(DataType::float32, {length, keys}));
  std::vector<float> mask(length * keys, -std::numeric_limits<float>::infinity());
  for (std::int64_t query = 0; query < length; ++query) {
    const auto [first, end] = op.visible_keys({task.operands}, 0, query);
    if (first == end) cannot_hold("with a query that sees no key");
    std::fill(mask.begin() + query * keys + first, mask.begin() + query * keys + end, 0.0F);
  }
  return constant_of<float>({length, keys}, mask);
}

/// The heads that share keys become rows of one matrix.
Edge write_attention(const Task& task, const ops::Attention& op) {
  using enum ops::Attention::Input;
  Network& net = task.net;
  if (task.has(first_positions) || task.has(key_counts))
    cannot_hold("with positions or counts of keys");
  if (op.zero_if_masked && task.has(mask)) cannot_hold("that gives zeros for a masked row");
  const Shape& q = task.x().shape();
  const Shape& k = task.inputs[keys].shape();
  if (k[1] == 0) cannot_hold("with no heads");
  const std::int64_t rows = q[1] / k[1] * q[2];
  const Edge grouped = reshape(net, real(net, task.x()), {q[0], k[1], rows, q[3]});
  Edge scores = batch_mat_mul(net, grouped, real(net, task.inputs[keys]),
                              grouped.with_shape({q[0], k[1], rows, k[2]}), {.transpose_b = true});
  scores = op.softcap == 0 ? linear(net, scores, op.scale, 0)
                           : activation(net, schema::ActivationKind::TanH, scores, scores.type,
                                        op.softcap, op.scale / op.softcap);
  scores = reshape(net, scores, {q[0], q[1], q[2], k[2]});
  if (task.has(mask))
    scores = binary(net, schema::BinaryKind::Add, scores, real(net, task.inputs[mask]));
  if (op.keys_before >= 0 || op.keys_after >= 0) {
    scores = binary(net, schema::BinaryKind::Add, scores, window_mask(task, op, q[2], k[2]));
  }
  scores = net.add(schema::Layer::Softmax, {scores}, scores.type,
                   {schema::CreateSoftmaxOptions(net.builder(), 1).Union()});
  scores = reshape(net, scores, {q[0], k[1], rows, k[2]});
  return batch_mat_mul(net, scores, real(net, task.inputs[values]),
                       scores.with_shape({q[0], k[1], rows, task.output().shape.back()}));
}

}  // namespace

bool is_depthwise(const Graph& graph, const Node& node) {
  const auto* op = node.op.as<ops::Convolution>();
  return op != nullptr && has_group_for_each_channel(*op, graph.type(node.inputs[0]).shape);
}

Writers product_writers() {
  return {writer<write_attention>(), writer<write_convolution>(), writer<write_fully_connected>(),
          writer<write_mat_mul>(), writer<write_transposed_convolution>()};
}

}  // namespace pinnace::armnn_file

// Reductions and normalizations.

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "formats/armnn/write/writers.hpp"
#include "graph/type_check.hpp"
#include "ops/arg_reduce.hpp"
#include "ops/normalize.hpp"
#include "ops/reduce.hpp"
#include "ops/rules.hpp"
#include "ops/softmax.hpp"

namespace pinnace::armnn_file {
namespace {

/// In ascending order.
Ints axes_in(std::uint32_t bits) {
  Ints axes;
  for (std::int64_t axis = 0; bits >> axis != 0; ++axis) {
    if ((bits >> axis & 1U) != 0) axes.push_back(axis);
  }
  return axes;
}

Edge mean(Network& net, const Edge& x, const Ints& axes, bool keeps_axes,
          const TensorType& output) {
  const auto options =
      schema::CreateMeanOptions(net.builder(), net.unsigned_list(axes), keeps_axes);
  return net.add(schema::Layer::Mean, {x}, output, {options.Union()});
}

Edge write_reduce(const Task& task, const ops::Reduce& op) {
  using enum schema::ReduceKind;
  Network& net = task.net;
  const Edge& x = task.x();
  if (task.has(1)) task.constant(1, "axes");
  const Ints axes = axes_in(op.reduced_axes({task.operands}));
  if (axes.empty()) return x;
  const bool is_narrow = size_of(x.type.dtype) <= 2 && !is_float(x.type.dtype) && !x.is_quantized();
  if (is_narrow && !ops::selects(op.kind)) cannot_hold("on {} that is not quantized", x.type.dtype);
  if (op.kind == ops::Reduce::Kind::mean) return mean(net, x, axes, op.keep_dims, task.output());
  const schema::ReduceKind kind =
      std::array{Sum, Mean, Max, Min, Prod}[static_cast<std::size_t>(op.kind)];
  const auto options =
      schema::CreateReduceOptions(net.builder(), op.keep_dims, net.unsigned_list(axes), kind);
  return net.add(schema::Layer::Reduce, {x}, task.output(), {options.Union()});
}

Edge write_arg_reduce(const Task& task, const ops::ArgReduce& op) {
  const auto kind =
      op.kind == ops::ArgReduce::Kind::max ? schema::ArgKind::Max : schema::ArgKind::Min;
  const auto axis = static_cast<std::int32_t>(ops::resolve_axis(op.axis, task.x().shape().rank()));
  return task.net.add(schema::Layer::ArgMinMax, {task.x()}, task.output(),
                      {schema::CreateArgMinMaxOptions(task.net.builder(), kind, axis).Union()});
}

/// Arm NN takes a softmax of bytes to span [0, 1), whatever the file says.
bool has_usual_scale(const TensorType& type) {
  return size_of(type.dtype) > 1 ||
         type.quantization == Quantization{{1.0F / 256}, {type.dtype == DataType::int8 ? -128 : 0}};
}

Edge write_softmax(const Task& task, const ops::Softmax& op) {
  Network& net = task.net;
  Edge x = task.x();
  TensorType output = task.output();
  if (x.is_quantized() && (op.log || x.type.dtype != output.dtype || !has_usual_scale(output))) {
    x = real(net, x);
    output = x.type;
  }
  const std::size_t rank = x.shape().rank();
  const std::size_t axis = ops::resolve_axis(op.axis, rank);
  const std::int32_t stored_axis = axis == rank - 1 ? -1 : static_cast<std::int32_t>(axis);
  if (op.log) {
    return net.add(schema::Layer::LogSoftmax, {x}, output,
                   {schema::CreateLogSoftmaxOptions(net.builder(), op.beta, stored_axis).Union()});
  }
  // Old releases would overlook the axis, and take the last.
  Ints swap(rank);
  std::iota(swap.begin(), swap.end(), 0);
  if (!net.is_newest()) std::swap(swap[axis], swap.back());
  x = transpose(net, x, swap);
  output.shape = x.shape();
  const auto options =
      schema::CreateSoftmaxOptions(net.builder(), op.beta, net.is_newest() ? stored_axis : -1);
  return transpose(net, net.add(schema::Layer::Softmax, {x}, output, {options.Union()}), swap);
}

Edge normalize_by_formula(Network& net, const ops::Normalize& op, Edge x, const Ints& axes) {
  using enum schema::ActivationKind;
  if (axes.empty()) cannot_hold("over no axes");
  TensorType reduced = x.type;
  for (const std::int64_t axis : axes) reduced.shape[axis] = 1;
  if (op.kind == ops::Normalize::Kind::standard) {
    x = binary(net, schema::BinaryKind::Sub, x, mean(net, x, axes, true, reduced));
  }
  Edge size = mean(net, activation(net, Square, x, x.type), axes, true, reduced);
  if (op.kind == ops::Normalize::Kind::l2) {
    const std::int64_t count = x.shape().element_count() / reduced.shape.element_count();
    size = activation(net, BoundedReLu, linear(net, size, static_cast<float>(count), 0), reduced,
                      std::numeric_limits<float>::infinity(), op.epsilon);
  } else {
    size = linear(net, size, 1, op.epsilon);
  }
  return binary(net, schema::BinaryKind::Mul, x,
                unary(net, schema::UnaryKind::Rsqrt, size, reduced));
}

Edge write_normalize(const Task& task, const ops::Normalize& op) {
  Network& net = task.net;
  const Edge& x = task.x();
  const auto rank = static_cast<std::int64_t>(x.shape().rank());
  const Ints axes = axes_in(ops::distinct_axes(op.axes, x.shape().rank()));
  if (op.kind == ops::Normalize::Kind::l2 && rank <= 4 &&
      (axes == Ints{rank - 1} || axes == Ints{rank - 3})) {
    const auto layout = axes[0] == rank - 1 ? schema::Layout::NHWC : schema::Layout::NCHW;
    return net.add(
        schema::Layer::L2Normalization, {x}, task.output(),
        {schema::CreateL2NormalizationOptions(net.builder(), layout, op.epsilon).Union()});
  }
  const bool is_spatial = rank == 4 && (axes == Ints{1, 2} || axes == Ints{2, 3});
  if (op.kind == ops::Normalize::Kind::standard && is_spatial && !x.is_quantized()) {
    const auto layout = axes[0] == 1 ? schema::Layout::NHWC : schema::Layout::NCHW;
    const auto options =
        schema::CreateInstanceNormalizationOptions(net.builder(), 1, 0, op.epsilon, layout);
    return net.add(schema::Layer::InstanceNormalization, {x}, x.type, {options.Union()});
  }
  return normalize_by_formula(net, op, real(net, x), axes);
}

/// Arm NN's reference kernel ignores the output's scale, and within a channel the layout too.
Edge write_local_normalize(const Task& task, const ops::LocalNormalize& op) {
  Network& net = task.net;
  Edge x = task.x().is_quantized() ? real(net, task.x()) : task.x();
  const std::size_t rank = x.shape().rank();
  const Ints axes = axes_in(ops::distinct_axes(op.axes, rank));
  const bool is_within = axes == Ints{1, 2} || axes == Ints{2, 3};
  if (op.size % 2 == 0) cannot_hold("with an even size");
  if (rank != 4 || !(is_within || axes == Ints{1} || axes == Ints{3})) {
    cannot_hold("other than across an image's channels or within one");
  }
  const bool moves_channels = axes == Ints{1, 2};
  if (moves_channels) x = transpose(net, x, {0, 3, 1, 2});
  const auto options = schema::CreateNormalizationOptions(
      net.builder(),
      is_within ? schema::Neighbours::WithinChannel : schema::Neighbours::AcrossChannels,
      schema::NormalizationKind::LocalBrightness, narrow(op.size), op.alpha, op.beta, op.bias,
      axes == Ints{3} ? schema::Layout::NHWC : schema::Layout::NCHW);
  const Edge y = net.add(schema::Layer::Normalization, {x}, x.type, {options.Union()});
  return moves_channels ? transpose(net, y, {0, 2, 3, 1}) : y;
}

}  // namespace

Writers reduction_writers() {
  return {writer<write_arg_reduce>(), writer<write_local_normalize>(), writer<write_normalize>(),
          writer<write_reduce>(), writer<write_softmax>()};
}

}  // namespace pinnace::armnn_file

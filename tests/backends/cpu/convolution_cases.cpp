#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/cpu/cases.hpp"
#include "ops/binary.hpp"
#include "ops/block_weights.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/mat_mul.hpp"
#include "ops/pad.hpp"
#include "ops/pool.hpp"
#include "ops/transposed_convolution.hpp"
#include "ops/unary.hpp"

namespace pinnace::test {
namespace {

constexpr float kWeightScale = 0.01F;

/// Per tensor or per channel, and symmetric or not.
Quantization weight_quantization(Case& made, std::int64_t channels, std::size_t axis) {
  if (made.weights_dtype == DataType::float32) return {};
  const std::int64_t reach = made.random.coin() ? 0 : 60;
  const std::int64_t middle = made.weights_dtype == DataType::uint8 ? 128 : 0;
  Quantization result;
  for (std::int64_t left = made.random.coin() ? channels : 1; left > 0; --left) {
    result.scales.push_back(kWeightScale * made.random.real(0.5F, 2));
    result.zero_points.push_back(
        static_cast<std::int32_t>(middle + made.random.integer(-reach, reach)));
  }
  if (result.is_per_axis()) result.axis = axis;
  return result;
}

/// Mostly a constant, and otherwise an input.
ValueId add_parameter(Case& made, Tensor values, const Quantization& quantization = {}) {
  const bool must_be_constant = values.dtype() == DataType::uint8 && quantization.is_per_axis();
  if (must_be_constant || made.random.integer(0, 3) != 0) {
    return add_constant(made.graph, values, quantization);
  }
  const TensorType type{values.dtype(), values.shape(), quantization};
  made.inputs.push_back(std::move(values));
  return made.graph.add_input("parameter", type);
}

ValueId add_layer_input(Case& made, const Shape& shape) {
  if (made.dtype != DataType::int16) return made.input(shape);
  const ValueId x = made.input(shape, {{0.02F / 256}, {0}});
  for (std::int16_t& value : made.inputs.back().values<std::int16_t>()) {
    value = static_cast<std::int16_t>(made.random.integer(-32768, 32767));
  }
  return x;
}

ValueId add_bias(Case& made, std::int64_t channels) {
  if (made.random.integer(0, 3) == 0) return kNoValue;
  if (made.is_float()) return add_parameter(made, made.random.tensor(made.dtype, {channels}));
  const bool is_long = made.dtype == DataType::int16 && made.random.coin();
  return add_constant(made.graph,
                      made.random.tensor(is_long ? DataType::int64 : DataType::int32, {channels}));
}

/// An addition of another input, which may lack its last channels.
ValueId add_residual(Case& made, ValueId y) {
  Shape shape = made.graph.type(y).shape;
  const std::int64_t missing = made.random.coin() ? made.random.integer(0, shape.back() - 1) : 0;
  shape[shape.rank() - 1] -= missing;
  ValueId residual = made.input(shape);
  if (missing > 0) {
    std::vector<std::int32_t> pads(2 * shape.rank());
    pads.back() = static_cast<std::int32_t>(missing);
    const ValueId table = add_integers(made.graph, pads, {std::ssize(pads) / 2, 2});
    residual = made.graph.add(ops::Pad{}, {residual, table});
  }
  // What the graph computed, unlike an input, may be overwritten by the sum.
  if (made.random.coin())
    residual = made.graph.add(ops::Unary{ops::Unary::Kind::negate}, {residual});
  return made.graph.add(ops::Binary{},
                        made.random.coin() ? std::vector{y, residual} : std::vector{residual, y});
}

/// Any few of the nodes that an epilogue takes, in any order, so that not all of them fit.
ValueId add_float_tail(Case& made, ValueId y) {
  using enum ops::Unary::Kind;
  for (std::int64_t left = made.random.integer(0, 3); left > 0; --left) {
    const Shape slopes{made.random.coin() ? made.graph.type(y).shape.back() : 1};
    switch (made.random.integer(0, 6)) {
      case 0: y = made.maybe_clamp(y); break;
      case 1: y = made.graph.add(ops::Unary{leaky_relu, 0.2F}, {y}); break;
      case 2:
        y = made.graph.add(ops::Binary{ops::Binary::Kind::prelu},
                           {y, add_constant(made.graph, made.random.tensor(made.dtype, slopes))});
        break;
      case 3:
      case 4:
        y = made.graph.add(
            ops::Unary{made.random.pick({gelu, gelu_tanh, silu, hard_swish, logistic})}, {y});
        break;
      default: y = add_residual(made, y);
    }
  }
  return y;
}

/// Adds another input to bytes. The sum's steps are wider than those of `y`, so that a step of
/// error there does not make two here.
ValueId add_byte_residual(Case& made, ValueId y, float scale) {
  const ValueId other = made.input(Shape(made.graph.type(y).shape), made.quantization(3 * scale));
  return made.graph.add(ops::Binary{}, {made.maybe_clamp(y), other}, "sum",
                        made.quantization(5 * scale));
}

/// Adds `op`, whose sums are `depth` long, and perhaps a tail.
void add_product(Case& made, Operator op, const std::vector<ValueId>& operands,
                 std::int64_t depth) {
  // Sums grow as the root of the depth. This scale spreads them over the range, and clips a few.
  made.terms = depth + 4;
  float scale = 0.02F * kWeightScale * 120 * std::sqrt(static_cast<float>(made.terms));
  if (made.dtype == DataType::int16) scale /= 256;
  if (made.is_float() && made.weights_dtype == DataType::int8) {
    made.terms *= 4;  // These weights are up to 4.
    const Attribute kind{"input_quantization",
                         made.random.pick({"none", "symmetric", "asymmetric", "asymmetric"})};
    op = op.with({&kind, 1});
  }
  const bool can_widen = op.name() == "FullyConnected" || op.name() == "MatMul";
  if (can_widen && size_of(made.dtype) == 1 && made.random.integer(0, 3) == 0) {
    const Attribute type{"output_type", "int16"};
    op = op.with({&type, 1});
    scale /= 256;
  }
  ValueId y = made.graph.add(std::move(op), operands, "layer", made.quantization(scale));
  if (made.is_float()) {
    y = add_float_tail(made, y);
  } else if (size_of(made.graph.type(y).dtype) == 1 && made.random.integer(0, 2) == 0) {
    y = add_byte_residual(made, y, scale);
  }
  made.finish(made.maybe_clamp(y));
}

/// Adds `op` with random weights of this shape, and perhaps a bias.
void add_layer(Case& made, Operator op, const Shape& input, const Shape& weights,
               ValueId sizes = kNoValue) {
  const ValueId x = add_layer_input(made, input);
  const Quantization quantization = weight_quantization(made, weights[0], 0);
  std::vector<ValueId> operands{
      x, add_parameter(made, made.random.tensor(made.weights_dtype, weights), quantization),
      add_bias(made, weights[0])};
  if (sizes != kNoValue) operands.push_back(sizes);
  add_product(made, std::move(op), operands, weights.element_count() / weights[0]);
}

struct Sliding {
  ops::Window window;
  Shape input;
  Shape weights;
};

/// A window of `axes` axes, with an input that it fits and weights for it.
Sliding random_sliding(Case& made, std::int64_t inputs, std::int64_t outputs, std::int64_t groups,
                       std::int64_t widest, int axes) {
  Random& random = made.random;
  Sliding sliding{.input = {random.pick({1, 1, 1, 2})}, .weights = {outputs}};
  ops::Window& window = sliding.window;
  if (random.coin()) window.padding = ops::Padding::same;
  for (int left = axes; left > 0; --left) {
    const std::int64_t kernel =
        axes == 3 ? random.integer(1, 3) : random.pick({1, 2, 3, 3, 3, 4, 5, 5, 7});
    window.strides.push_back(random.pick({1, 1, 2, 2, 3}));
    window.dilations.push_back(random.pick({1, 1, 1, 2, 3}));
    std::int64_t least = 1;
    if (window.padding == ops::Padding::given) {
      window.pads_before.push_back(random.pick({0, 0, 1, 2, 4}));
      window.pads_after.push_back(random.pick({0, 0, 1, 2, 4}));
      least = std::max<std::int64_t>(1, (kernel - 1) * window.dilations.back() + 1 -
                                            window.pads_before.back() - window.pads_after.back());
    }
    sliding.input.push_back(least + random.integer(0, left == 1 ? widest : 12 / axes));
    sliding.weights.push_back(kernel);
  }
  sliding.input.push_back(inputs);
  sliding.weights.push_back(inputs / groups);
  return sliding;
}

void add_convolution(Case& made, std::int64_t inputs, std::int64_t outputs, std::int64_t groups,
                     std::int64_t widest, int axes = 0) {
  if (axes == 0) axes = made.random.pick({1, 2, 2, 2, 2});
  const Sliding sliding = random_sliding(made, inputs, outputs, groups, widest, axes);
  add_layer(made, ops::Convolution{sliding.window, groups, made.rounding()}, sliding.input,
            sliding.weights);
}

}  // namespace

void make_pointwise(Case& made) {
  const std::int64_t inputs = made.channels();
  const Shape input{made.random.integer(1, 2), made.random.integer(1, 9),
                    made.random.integer(1, 15), inputs};
  add_layer(made, ops::Convolution{.rounding = made.rounding()}, input,
            {made.channels(150), 1, 1, inputs});
}

void make_convolution(Case& made) {
  // Now and then a row is longer than a block.
  if (made.random.integer(0, 4) == 0) return add_convolution(made, 3, 5, 1, 250);
  const std::int64_t inputs = made.channels(20);
  add_convolution(made, inputs, made.channels(), 1, 12);
}

void make_deep_convolution(Case& made) {
  // A run of a float sum takes several of these segments, one, or a part of one.
  const std::int64_t inputs = made.random.pick({37, 64, 129, 256, 300, 530});
  const std::int64_t width = made.random.pick({1, 1, 2});
  add_layer(made, ops::Convolution{.rounding = made.rounding()}, {1, 12, 4, inputs},
            {made.channels(20), made.random.integer(1, 9), width, inputs});
}

void make_winograd(Case& made) {
  Random& random = made.random;
  const auto pads = [&] { return Ints{random.pick({0, 1, 1, 3}), random.pick({0, 1, 1, 3})}; };
  const std::int64_t most = random.pick({8, 16});
  const std::int64_t inputs = 24 + made.channels(24);
  add_layer(made,
            ops::Convolution{{.pads_before = pads(), .pads_after = pads()}, 1, made.rounding()},
            {random.integer(1, 2), random.integer(5, most), random.integer(5, most), inputs},
            {made.channels(80), 3, 3, inputs});
}

void make_winograd_variants(Case& made) {
  Random& random = made.random;
  const std::int64_t inputs = 40 + made.channels(random.pick({24, 24, 160}));
  const Shape taps = random.pick({Shape{3}, Shape{3}, Shape{1, 3}, Shape{3, 1}, Shape{3, 3}});
  // Only with many tiles are the transformed weights kept.
  const bool has_many_tiles = inputs < 64 && random.coin();
  ops::Window window;
  Shape input{has_many_tiles ? 2 : 1};
  Shape weights{made.channels(has_many_tiles ? 20 : 70)};
  for (const std::int64_t kernel : taps) {
    window.dilations.push_back(random.pick({1, 2, 3}));
    window.pads_before.push_back(random.pick({0, 1, 4}));
    window.pads_after.push_back(random.pick({0, 1}));
    const std::int64_t least = (has_many_tiles ? 24 : 8) * (taps.rank() == 1 ? 6 : 1);
    input.push_back(kernel == 1 ? 6 : least + random.integer(0, 7));
    weights.push_back(kernel);
  }
  input.push_back(inputs);
  weights.push_back(inputs);
  add_layer(made, ops::Convolution{window, 1, made.rounding()}, input, weights);
}

void make_block_weights(Case& made) {
  Random& random = made.random;
  made.dtype = made.weights_dtype = DataType::float32;
  const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
  const auto bytes_of = [&](DataType dtype, std::size_t count) {
    return Bytes::copy_of(random.tensor(dtype, {static_cast<std::int64_t>(count)}).bytes());
  };
  const std::int64_t rows = made.channels(150);
  const std::int64_t block_size = random.pick({8, 32, 32, 160});
  const std::int64_t depth = block_size * random.integer(1, 6);
  ops::BlockFormat format{size(rows), size(depth), size(block_size), size(random.pick({4, 4, 8})),
                          random.coin()};
  const std::size_t blocks = size(rows * depth / block_size);
  Tensor scales = random.tensor(DataType::float32, {rows, depth / block_size});
  for (float& scale : scales.values<float>()) scale /= 256;
  format.scales = {DataType::float32, Bytes::copy_of(scales.bytes())};
  if (random.coin()) format.zero_points = {DataType::int8, bytes_of(DataType::int8, blocks)};
  format.usual_zero_point = format.is_signed ? 0 : 7;
  const Bytes codes = bytes_of(DataType::uint8, size(rows * depth) * format.bits / 8);
  const ValueId weights =
      made.graph.add_constant("blocks", {made.dtype, {rows, depth}},
                              Bytes(std::make_shared<ops::BlockWeights>(codes, format)));
  const ValueId x = made.input({random.pick({1, 1, 3, 6, 13, depth < 64 ? 250 : 7}), depth});
  const ValueId bias = add_bias(made, rows);
  add_product(made,
              random.coin() ? Operator(ops::FullyConnected{}) : ops::MatMul{.transpose_b = true},
              {x, weights, bias}, depth);
}

void make_grouped_convolution(Case& made) {
  const std::int64_t groups = made.random.integer(2, 3);
  const std::int64_t inputs = groups * made.random.integer(2, 9);
  add_convolution(made, inputs, groups * made.channels(24), groups, 12);
}

void make_depthwise(Case& made) {
  const std::int64_t multiplier = made.random.pick({1, 1, 1, 1, 2, 3});
  const std::int64_t channels = made.channels(48 / multiplier);
  add_convolution(made, channels, channels * multiplier, channels, 70);
}

void make_square_depthwise(Case& made) {
  Random& random = made.random;
  const std::int64_t taps = random.pick({3, 3, 5});
  const std::int64_t stride = random.pick({1, 1, 2});
  const std::int64_t channels = 1 + made.channels();
  const std::int64_t dilation = random.pick({1, 1, 2});
  const std::int64_t least = taps * dilation;
  const ops::Window window{.strides = {stride, stride},
                           .dilations = {dilation, dilation},
                           .padding = random.pick({ops::Padding::same, ops::Padding::given})};
  add_layer(made, ops::Convolution{window, channels, made.rounding()},
            {random.integer(1, 2), random.integer(least, 15), random.integer(least, 28), channels},
            {channels, taps, taps, 1});
}

void make_layers(Case& made) {
  Random& random = made.random;
  ValueId x = made.input({random.integer(1, 2), random.integer(40, 70), random.integer(9, 14), 8});
  for (std::int64_t left = random.integer(2, 3); left > 0; --left) {
    const std::int64_t inputs = made.graph.type(x).shape.back();
    const std::int64_t taps = random.pick({1, 3, 3, 5});
    const ops::Window window{.strides = {random.pick({1, 1, 1, 2}), 1},
                             .dilations = {random.pick({1, 1, 1, 2}), 1},
                             .pads_before = {random.pick({0, 1, 6}), taps / 2},
                             .pads_after = {random.pick({0, 1, 6}), taps / 2}};
    const bool is_depthwise = taps > 1 && random.integer(0, 3) != 0;
    const Shape shape{is_depthwise ? inputs : random.integer(3, 9), taps, taps,
                      is_depthwise ? 1 : inputs};
    const ValueId weights = add_constant(made.graph, random.tensor(made.dtype, shape),
                                         weight_quantization(made, shape[0], 0));
    x = made.graph.add(ops::Convolution{window, is_depthwise ? inputs : 1}, {x, weights}, "",
                       made.quantization(0.1F));
    x = made.maybe_clamp(x);
    if (random.integer(0, 4) == 0) {
      x = made.graph.add(ops::Pool{.kind = ops::Pool::Kind::max, .kernel = {2, 2}}, {x});
    }
  }
  made.finish(x);
}

void make_transposed_convolution(Case& made) {
  Random& random = made.random;
  ops::TransposedConvolution op{.rounding = made.rounding()};
  if (random.coin()) op.window.padding = ops::Padding::same;
  Shape input{random.integer(1, 2)};
  Shape weights{made.channels(40)};
  std::vector<std::int32_t> sizes;
  const int axes = random.pick({2, 2, 2, 3});
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t size = random.integer(1, axes == 2 ? 8 : 3);
    const std::int64_t kernel = random.integer(1, axes == 2 ? 5 : 3);
    const std::int64_t stride = random.integer(1, 3);
    input.push_back(size);
    weights.push_back(kernel);
    op.window.strides.push_back(stride);
    op.window.dilations.push_back(random.pick({1, 1, 2, 3, 4}));
    std::int64_t output = size * stride - random.integer(0, stride - 1);
    if (op.window.padding == ops::Padding::given) {
      op.window.pads_before.push_back(random.integer(0, (kernel - 1) / 2));
      op.window.pads_after.push_back(random.integer(0, (kernel - 1) / 2));
      output += (kernel - 1) * op.window.dilations.back() - op.window.pads_before.back() -
                op.window.pads_after.back();
    }
    sizes.push_back(static_cast<std::int32_t>(output));
  }
  input.push_back(made.channels(20));
  weights.push_back(input.back());
  add_layer(made, op, input, weights, random.coin() ? add_integers(made.graph, sizes) : kNoValue);
}

void make_fully_connected(Case& made) {
  // Now and then the weights are too large to stay in cache, which changes the blocks.
  const std::int64_t depth =
      made.random.integer(0, 9) == 0 ? made.random.integer(900, 1100) : made.channels(100);
  Shape input;
  for (std::int64_t left = made.random.integer(0, 2); left > 0; --left)
    input.push_back(made.random.integer(1, 4));
  input.push_back(depth);
  add_layer(made, ops::FullyConnected{made.rounding()}, input, {made.channels(150), depth});
}

void make_mat_mul(Case& made) {
  Random& random = made.random;
  const ops::MatMul op{random.coin(), random.coin(), made.rounding()};
  const Shape batch{random.integer(1, 2), random.integer(1, 3)};
  const auto matrices = [&](std::int64_t rows, std::int64_t columns, bool is_transposed) {
    Shape shape;
    for (auto axis = static_cast<std::size_t>(random.integer(0, 2)); axis < 2; ++axis) {
      shape.push_back(random.integer(0, 3) == 0 ? 1 : batch[axis]);
    }
    shape.push_back(is_transposed ? columns : rows);
    shape.push_back(is_transposed ? rows : columns);
    return shape;
  };
  const std::int64_t depth = made.channels(40);
  const std::int64_t columns = made.channels(80);
  const ValueId a = add_layer_input(made, matrices(random.integer(1, 30), depth, op.transpose_a));
  const Shape b = matrices(depth, columns, op.transpose_b);
  const Quantization quantization =
      weight_quantization(made, columns, b.rank() - (op.transpose_b ? 2 : 1));
  add_product(made, op,
              {a, add_parameter(made, random.tensor(made.weights_dtype, b), quantization),
               add_bias(made, columns)},
              depth);
}

void make_volume_convolution(Case& made) {
  const std::int64_t groups = made.random.pick({1, 1, 2});
  const std::int64_t inputs = groups * made.random.integer(1, 4);
  add_convolution(made, inputs, groups * made.channels(16), groups, 6, 3);
}

namespace {

/// Deep enough that int16 inputs are split into bytes.
void make_deep_convolution(Case& made) {
  add_layer(made, ops::Convolution{{.padding = ops::Padding::same}, 1, made.rounding()},
            {2, 3, 9, 170}, {made.channels(16), 3, 3, 170});
}

void make_with_int8_weights(Case& made, DataType dtype) {
  made.dtype = dtype;
  made.weights_dtype = DataType::int8;
  made.random.pick({make_pointwise, make_convolution, make_deep_convolution,
                    make_grouped_convolution, make_depthwise, make_depthwise,
                    make_transposed_convolution, make_fully_connected, make_mat_mul,
                    make_volume_convolution})(made);
}

}  // namespace

/// One pixel, for more panels than a kernel streams at once, and a sum of several runs.
void make_one_row(Case& made) {
  if (made.dtype == DataType::uint8) {
    made.dtype = made.random.coin() ? DataType::float32 : DataType::int16;
    made.weights_dtype = DataType::int8;
  }
  const std::int64_t columns = made.random.integer(192, 270);
  if (made.random.coin()) {
    const std::int64_t depth = made.random.pick<std::int64_t>({45, 257, 530});
    return add_layer(made, ops::FullyConnected{made.rounding()}, {1, depth}, {columns, depth});
  }
  const std::int64_t channels = made.random.integer(5, 50);
  add_layer(made, ops::Convolution{{}, 1, made.rounding()}, {2, 3, 3, channels},
            {columns, 3, 3, channels});
}

void make_hybrid(Case& made) { make_with_int8_weights(made, DataType::float32); }
void make_int16x8(Case& made) { make_with_int8_weights(made, DataType::int16); }

}  // namespace pinnace::test

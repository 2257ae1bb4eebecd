#include <cmath>

#include "backends/cpu/cases.hpp"
#include "ops/binary.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/pad.hpp"
#include "ops/transposed_convolution.hpp"
#include "ops/unary.hpp"

namespace pinnace::test {
namespace {

constexpr float kWeightScale = 0.01F;

/// Per tensor or per channel, and symmetric or not.
Quantization weight_quantization(Case& made, std::int64_t channels) {
  if (made.is_float()) return {};
  const bool is_symmetric = made.random.coin();
  Quantization result;
  for (std::int64_t left = made.random.coin() ? channels : 1; left > 0; --left) {
    const Quantization one = made.quantization(kWeightScale);
    const std::int32_t middle = made.dtype == DataType::uint8 ? 128 : 0;
    result.scales.push_back(one.scales[0]);
    result.zero_points.push_back(is_symmetric ? middle : one.zero_points[0]);
  }
  return result;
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
  for (std::int64_t left = made.random.integer(0, 3); left > 0; --left) {
    const Shape slopes{made.random.coin() ? made.graph.type(y).shape.back() : 1};
    switch (made.random.integer(0, 4)) {
      case 0: y = made.maybe_clamp(y); break;
      case 1: y = made.graph.add(ops::Unary{ops::Unary::Kind::leaky_relu, 0.2F}, {y}); break;
      case 2:
        y = made.graph.add(ops::Binary{ops::Binary::Kind::prelu},
                           {y, add_constant(made.graph, made.random.tensor(made.dtype, slopes))});
        break;
      default: y = add_residual(made, y);
    }
  }
  return y;
}

/// Adds `op` with random weights of this shape, and perhaps a bias and a tail.
void add_layer(Case& made, Operator op, const Shape& input, const Shape& weights,
               ValueId sizes = kNoValue) {
  const ValueId x = made.input(input);
  const Tensor filters = made.random.tensor(made.dtype, weights);
  const ValueId w = add_constant(made.graph, filters, weight_quantization(made, weights[0]));
  const DataType bias_type = made.is_float() ? DataType::float32 : DataType::int32;
  const ValueId bias = made.random.integer(0, 3) == 0
                           ? kNoValue
                           : add_constant(made.graph, made.random.tensor(bias_type, {weights[0]}));
  std::vector<ValueId> operands{x, w, bias};
  if (sizes != kNoValue) operands.push_back(sizes);

  // Sums grow as the root of the depth. This scale spreads them over the range, and clips a few.
  made.terms = weights.element_count() / weights[0] + 4;
  const float scale = 0.02F * kWeightScale * 120 * std::sqrt(static_cast<float>(made.terms));
  const ValueId y = made.graph.add(std::move(op), operands, "layer", made.quantization(scale));
  made.finish(made.maybe_clamp(made.is_float() ? add_float_tail(made, y) : y));
}

struct Sliding {
  ops::Window window;
  Shape input;
  Shape weights;
};

/// A window of one or two axes, with an input that it fits and weights for it.
Sliding random_sliding(Case& made, std::int64_t inputs, std::int64_t outputs, std::int64_t groups,
                       std::int64_t widest) {
  Random& random = made.random;
  Sliding sliding{.input = {random.pick({1, 1, 1, 2})}, .weights = {outputs}};
  ops::Window& window = sliding.window;
  if (random.coin()) window.padding = ops::Padding::same;
  for (int left = random.pick({1, 2, 2, 2, 2}); left > 0; --left) {
    const std::int64_t kernel = random.pick({1, 2, 3, 3, 3, 4, 5, 5, 7});
    window.strides.push_back(random.pick({1, 1, 2, 2, 3}));
    window.dilations.push_back(random.pick({1, 1, 1, 2, 3}));
    std::int64_t least = 1;
    if (window.padding == ops::Padding::given) {
      window.pads_before.push_back(random.pick({0, 0, 1, 2, 4}));
      window.pads_after.push_back(random.pick({0, 0, 1, 2, 4}));
      least = std::max<std::int64_t>(1, (kernel - 1) * window.dilations.back() + 1 -
                                            window.pads_before.back() - window.pads_after.back());
    }
    sliding.input.push_back(least + random.integer(0, left == 1 ? widest : 6));
    sliding.weights.push_back(kernel);
  }
  sliding.input.push_back(inputs);
  sliding.weights.push_back(inputs / groups);
  return sliding;
}

void add_convolution(Case& made, std::int64_t inputs, std::int64_t outputs, std::int64_t groups,
                     std::int64_t widest) {
  const Sliding sliding = random_sliding(made, inputs, outputs, groups, widest);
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

void make_transposed_convolution(Case& made) {
  Random& random = made.random;
  ops::TransposedConvolution op{.rounding = made.rounding()};
  if (random.coin()) op.window.padding = ops::Padding::same;
  Shape input{random.integer(1, 2)};
  Shape weights{made.channels(40)};
  std::vector<std::int32_t> sizes;
  for (int axis = 0; axis < 2; ++axis) {
    const std::int64_t size = random.integer(1, 8);
    const std::int64_t kernel = random.integer(1, 5);
    const std::int64_t stride = random.integer(1, 3);
    input.push_back(size);
    weights.push_back(kernel);
    op.window.strides.push_back(stride);
    std::int64_t output = size * stride - random.integer(0, stride - 1);
    if (op.window.padding == ops::Padding::given) {
      op.window.pads_before.push_back(random.integer(0, (kernel - 1) / 2));
      op.window.pads_after.push_back(random.integer(0, (kernel - 1) / 2));
      output += kernel - 1 - op.window.pads_before.back() - op.window.pads_after.back();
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

}  // namespace pinnace::test

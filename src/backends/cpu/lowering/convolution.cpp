// Convolution, TransposedConvolution and FullyConnected: which of them the kernels can take, and as
// what products.

#include "ops/convolution.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "backends/cpu/lowering/block_product.hpp"
#include "backends/cpu/lowering/depthwise.hpp"
#include "backends/cpu/lowering/product.hpp"
#include "backends/cpu/lowering/product_node.hpp"
#include "backends/cpu/lowering/winograd.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/transposed_convolution.hpp"

namespace pinnace::cpu {
namespace {

Objection object_to_transposed(const Graph& graph, const Node& node) {
  const ops::Window& window = node.op.as<ops::TransposedConvolution>()->window;
  // Either way, it has at most 4,096 phases.
  const std::int64_t most = window.strides.size() == 3 ? 16 : 64;
  if (std::ranges::any_of(window.strides, [&](std::int64_t stride) { return stride > most; })) {
    return fmt::format("its stride is over {}", most);
  }
  return object_to_product(graph, node);
}

std::vector<Step> steps_for(const Lowering& lowering, const std::vector<Product>& products) {
  std::vector<Step> steps;
  lower_products(lowering, lowering.input(), products, steps);
  return steps;
}

std::vector<Step> lower_convolution(const Lowering& lowering) {
  check_product(lowering);
  const auto& convolution = *lowering.node().op.as<ops::Convolution>();
  const ops::WindowAxes axes = convolution.axes({lowering.operands()});
  const Shape shape = lowering.input_type().shape;
  const ImageWindow image = ImageWindow::over(lowering.input_type(), axes);
  const std::size_t groups = to_size(convolution.groups);
  if (groups > 1 && groups == image.channels && shape.rank() <= 4 &&
      has_exact_depthwise_sums(lowering)) {
    return lower_depthwise(lowering, image);
  }

  if (groups == 1) {
    if (auto steps = lower_winograd(lowering, image)) return std::move(*steps);
  }

  const auto is_pointwise = [](const ops::WindowAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.input == axis.output;
  };
  if (!std::ranges::all_of(axes, is_pointwise)) {
    return steps_for(lowering, {Product::whole(image, axes[0], groups)});
  }
  // Images that each have a scale of their own cannot be joined.
  const bool can_join = convolution.input_quantization == ops::InputQuantization::none;
  return steps_for(lowering, {Product::pointwise(shape, can_join ? 1 : image.batch, groups)});
}

std::vector<Step> lower_fully_connected(const Lowering& lowering) {
  check_product(lowering);
  if (auto steps = lower_block_product(lowering)) return std::move(*steps);
  return steps_for(lowering, {Product::pointwise(lowering.input_type().shape, 1, 1)});
}

/// The outputs of a transposed convolution that are a stride apart, along one axis. They all take
/// the same taps, so they are a plain convolution, with those taps reversed.
struct Phase {
  std::int64_t first_output;
  ops::WindowAxis axis;
  std::vector<std::size_t> taps;
};

std::vector<Phase> split_into_phases(const ops::WindowAxis& axis) {
  std::vector<Phase> phases;
  for (std::int64_t first = 0; first < std::min(axis.stride, axis.output); ++first) {
    Phase& phase = phases.emplace_back(Phase{.first_output = first});
    for (std::int64_t tap = axis.kernel - 1; tap >= 0; --tap) {
      const std::int64_t distance = first + axis.pad_before - tap * axis.dilation;
      if (distance % axis.stride != 0) continue;
      if (phase.taps.empty()) phase.axis.pad_before = -distance / axis.stride;
      phase.taps.push_back(to_size(tap));
    }
    phase.axis.input = axis.input;
    phase.axis.dilation = axis.dilation / std::gcd(axis.dilation, axis.stride);
    phase.axis.output = divide_up(axis.output - first, axis.stride);
    phase.axis.kernel = std::ssize(phase.taps);
  }
  return phases;
}

/// The part of `whole` that makes the outputs of one phase along each axis.
Product product_of_phases(const Product& whole, const Phase& z, const Phase& y, const Phase& x) {
  const ImageWindow& image = whole.image;
  const OutputGrid& grid = whole.grid;
  Product product{.image = {image.batch, y.axis, x.axis, image.channels},
                  .z = z.axis,
                  .grid = {.first = to_size(z.first_output) * grid.slice +
                                    to_size(y.first_output) * grid.row + to_size(x.first_output),
                           .image = grid.image,
                           .slice = to_size(whole.z.stride) * grid.slice,
                           .row = to_size(image.y.stride) * grid.row,
                           .column = to_size(image.x.stride)}};
  for (const std::size_t slice : z.taps) {
    for (const std::size_t row : y.taps) {
      const std::size_t first = (slice * to_size(image.y.kernel) + row) * to_size(image.x.kernel);
      for (const std::size_t column : x.taps) product.taps.push_back(first + column);
    }
  }
  return product;
}

std::vector<Step> lower_transposed(const Lowering& lowering) {
  check_product(lowering);
  const auto& transposed = *lowering.node().op.as<ops::TransposedConvolution>();
  const ops::WindowAxes axes = transposed.axes({lowering.operands()});
  const Product whole = Product::whole(ImageWindow::over(lowering.input_type(), axes), axes[0], 1);
  std::vector<Product> products;
  for (const Phase& z : split_into_phases(axes[0])) {
    for (const Phase& y : split_into_phases(axes[1])) {
      for (const Phase& x : split_into_phases(axes[2])) {
        products.push_back(product_of_phases(whole, z, y, x));
      }
    }
  }
  return steps_for(lowering, products);
}

}  // namespace

extern const Rule kConvolutionRule{object_to_product, Fusion::epilogue, lower_convolution};
extern const Rule kTransposedConvolutionRule{object_to_transposed, Fusion::epilogue,
                                             lower_transposed};
extern const Rule kFullyConnectedRule{object_to_product, Fusion::epilogue, lower_fully_connected};

}  // namespace pinnace::cpu

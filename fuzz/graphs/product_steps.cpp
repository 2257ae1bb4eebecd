#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphs/steps.hpp"

namespace pinnace::fuzz {
namespace {

/// With at least a batch, one spatial axis and channels.
Term as_image(Sketch& sketch, const Term& x) {
  if (x.rank() >= 3) return x;
  Ints axes(4 - x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return sketch.add("Unsqueeze", {x}, {{"axes", axes}});
}

Ints for_each_axis(Sketch& sketch, const Term& image, std::int64_t least, std::int64_t most) {
  Ints numbers(image.rank() - 2);
  for (std::int64_t& number : numbers) number = sketch.integer(least, most);
  return numbers;
}

Ints any_kernel(Sketch& sketch, const Term& image) {
  const std::int64_t side = sketch.pick({3, 1, 3, 0, 1, 5, 0, 2});
  return side == 0 ? for_each_axis(sketch, image, 1, 4) : Ints(image.rank() - 2, side);
}

Attributes any_window(Sketch& sketch, const Term& image) {
  const std::string padding = sketch.pick({"same", "given", "same", "same_before"});
  Attributes window{{"padding", padding}};
  if (padding == "given" && sketch.coin()) {
    window.emplace_back("pads_before", for_each_axis(sketch, image, 0, 3));
    window.emplace_back("pads_after", for_each_axis(sketch, image, 0, 3));
  }
  if (sketch.one_in(3)) window.emplace_back("strides", for_each_axis(sketch, image, 1, 3));
  if (sketch.one_in(5)) window.emplace_back("dilations", for_each_axis(sketch, image, 1, 3));
  return window;
}

Term quantized_weights(Sketch& sketch, const Shape& shape, std::size_t axis, double reach) {
  TensorType type{sketch.one_in(4) ? DataType::uint8 : DataType::int8, shape};
  const bool is_per_axis = shape[axis] > 1 && sketch.coin();
  const bool has_zero_points = sketch.one_in(4);
  const double scale = std::exp2(std::ceil(std::log2(reach / 128))) * (sketch.one_in(8) ? 1.1 : 1);
  for (int channel = 0; channel < (is_per_axis ? shape[axis] : 1); ++channel) {
    type.quantization.scales.push_back(static_cast<float>(std::ldexp(scale, channel % 3)));
    type.quantization.zero_points.push_back((type.dtype == DataType::uint8 ? 128 : 0) +
                                            (has_zero_points ? channel % 5 * 3 - 7 : 0));
  }
  type.quantization.axis = is_per_axis ? axis : 0;
  return sketch.random_constant(type, reach);
}

/// Its weights have `shape`, with a channel at each index of `axis`. They keep the size of values.
Term weighted_sum(Sketch& sketch, const char* op, const Term& x, const Shape& shape,
                  std::size_t axis, Attributes attributes) {
  const std::int64_t count = shape.element_count();
  const std::int64_t elements = std::max(x.shapes[0].element_count(), x.shapes[1].element_count());
  sketch.spend(count * elements / std::max<std::int64_t>(x.size(-1), 1));
  const std::int64_t depth = std::max<std::int64_t>(count / shape[axis], 1);
  const double reach = std::sqrt(3.0 / static_cast<double>(depth));

  const DataType dtype = x.type.dtype;
  Term weights;
  if (x.is_quantized()) {
    weights = quantized_weights(sketch, shape, axis, reach);
  } else if (dtype == DataType::float32 && x.is_dequantized != sketch.one_in(8)) {
    weights = sketch.add("Dequantize", {quantized_weights(sketch, shape, axis, reach)});
  } else if (sketch.one_in(10)) {
    weights = quantized_weights(sketch, shape, axis, reach);
    attributes.emplace_back("input_quantization", sketch.pick({"none", "symmetric", "asymmetric"}));
  } else if (sketch.one_in(10)) {
    Extents extents;
    for (const std::int64_t size : shape) extents.push_back(Extent::of(size));
    weights = sketch.input(dtype, extents);
  } else {
    weights = sketch.random_constant({dtype, shape}, reach);
  }
  Term bias;
  if (sketch.coin()) {
    bias = x.is_quantized() ? sketch.random_constant({DataType::int32, {shape[axis]}}, 2000)
                            : sketch.random_constant({dtype, {shape[axis]}}, 1);
  }
  return sketch.rescale(op, {x, weights, bias}, std::move(attributes));
}

Shape filter_shape(std::int64_t outputs, const Ints& kernel, std::int64_t inputs) {
  Shape shape{outputs};
  for (const std::int64_t side : kernel) shape.push_back(side);
  shape.push_back(inputs);
  return shape;
}

Term convolve(Sketch& sketch, const Term& image, Attributes window) {
  const std::int64_t channels = std::max<std::int64_t>(image.size(-1), 1);
  const std::int64_t groups = sketch.pick<std::int64_t>(
      {1, channels, 1, std::gcd(channels, 2), 1, channels, std::gcd(channels, 12)});
  // With as many channels as before, its input can be its residual.
  const std::int64_t outputs = sketch.coin() ? channels
                               : groups == 1 ? any_channels(sketch)
                                             : groups * sketch.integer(1, 3);
  window.emplace_back("groups", groups);
  const Shape shape = filter_shape(outputs, any_kernel(sketch, image), channels / groups);
  return weighted_sum(sketch, "Convolution", image, shape, 0, std::move(window));
}

Term times_matrix(Sketch& sketch, const Term& x) {
  const bool is_transposed = sketch.coin();
  const std::int64_t columns = any_channels(sketch);
  return weighted_sum(sketch, "MatMul", x,
                      is_transposed ? Shape{columns, x.size(-1)} : Shape{x.size(-1), columns},
                      is_transposed ? 0 : 1, {{"transpose_b", is_transposed}});
}

/// What an epilogue or a pass may take into the product before it. `before` is that one's input.
Term after_product(Sketch& sketch, const Term& y, const Term& before) {
  const std::int64_t choice = sketch.integer(0, 6);
  if (choice <= 1) return choice == 0 ? clamp(sketch, y) : curve(sketch, y);
  if (choice == 2) {
    Term residual = before;
    if (before.size(-1) < y.size(-1)) {
      std::vector<double> pads(2 * y.rank());
      pads.back() = static_cast<double>(y.size(-1) - before.size(-1));
      residual =
          sketch.add("Pad", {before, sketch.constant({DataType::int64, {y.rank(), 2}}, pads)});
    }
    if (residual.shapes != y.shapes) residual = sketch.operand(y, y.extents());
    return sketch.rescale("Binary",
                          sketch.coin() ? std::vector{y, residual} : std::vector{residual, y});
  }
  const Term by_channel = sketch.operand(y, {Extent::of(sketch.one_in(4) ? 1 : y.size(-1))});
  return sketch.rescale(
      "Binary", {y, by_channel},
      {{"kind", sketch.pick({"multiply", "add", "multiply", "subtract", "prelu"})}});
}

}  // namespace

Term layer(Sketch& sketch, const Term& x) {
  const Term image = as_image(sketch, x);
  const std::int64_t channels = std::max<std::int64_t>(image.size(-1), 1);
  const auto dense_or_depthwise = [&](const Term& input, std::int64_t groups) {
    const Shape shape = filter_shape(channels, Ints(image.rank() - 2, 3), channels / groups);
    return weighted_sum(sketch, "Convolution", input, shape, 0,
                        {{"padding", sketch.pick({"same", "same", "given"})}, {"groups", groups}});
  };
  const Term input = sketch.one_in(6) ? pad(sketch, image) : image;
  const std::int64_t choice = sketch.integer(0, 7);
  Term y = choice <= 3 ? dense_or_depthwise(input, choice >= 2 ? channels : 1)
                       : sketch.pick({convolution, convolution, convolution, pool, fully_connected,
                                      mat_mul, transposed_convolution})(sketch, input);
  for (std::int64_t more = sketch.pick({0, 1, 0, 2, 0, 3, 1, 4}); more > 0; --more)
    y = after_product(sketch, y, image);
  return y;
}

Term convolution(Sketch& sketch, const Term& x) {
  const Term image = as_image(sketch, x);
  return convolve(sketch, image, any_window(sketch, image));
}

Term transposed_convolution(Sketch& sketch, const Term& x) {
  const Term image = as_image(sketch, x);
  const Shape shape = filter_shape(any_channels(sketch), any_kernel(sketch, image), x.size(-1));
  return weighted_sum(sketch, "TransposedConvolution", image, shape, 0, any_window(sketch, image));
}

Term convolution_between_batches(Sketch& sketch, const Term& x) {
  const Term image = as_image(sketch, x);
  const Ints blocks = for_each_axis(sketch, image, 1, 2);
  std::vector<double> pads(2 * image.rank());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    pads[2 * i + 2] = static_cast<double>(blocks[i]);
    pads[2 * i + 3] = static_cast<double>(blocks[i] + image.shapes[0][i + 1] % blocks[i]);
  }
  const Term padded =
      sketch.add("Pad", {image, sketch.constant({DataType::int64, {image.rank(), 2}}, pads)});
  const Term split = sketch.add("SpaceToBatch", {padded}, {{"blocks", blocks}});
  Term y = convolve(sketch, split, sketch.one_in(8) ? any_window(sketch, image) : Attributes());
  while (sketch.one_in(3)) y = sketch.pick({with_operand, clamp, curve, convert})(sketch, y);
  return sketch.add("BatchToSpace", {y},
                    {{"blocks", sketch.one_in(8) ? for_each_axis(sketch, image, 1, 2) : blocks}});
}

Term fully_connected(Sketch& sketch, const Term& x) {
  const std::int64_t units = sketch.coin() ? x.size(-1) : any_channels(sketch);
  const Shape shape{std::max<std::int64_t>(units, 1), x.size(-1)};
  return weighted_sum(sketch, "FullyConnected", x, shape, 0, {});
}

Term mat_mul(Sketch& sketch, const Term& x) {
  if (x.rank() < 2 || sketch.coin()) return times_matrix(sketch, x);
  const bool transposes_a = sketch.one_in(4);
  const Extents of_x = x.extents();
  Extents extents = broadcasting_to(sketch, {of_x.begin(), of_x.end() - 2});
  extents.push_back(Extent::of(any_channels(sketch)));
  extents.push_back(of_x[x.rank() - (transposes_a ? 2 : 1)]);
  Term other = sketch.one_in(4) ? x : sketch.operand(x, extents);
  sketch.spend(x.shapes[0].element_count() * other.size(-2));
  const bool transposes_b = sketch.coin();
  if (!transposes_b) {
    other = sketch.add("Transpose", {other}, {{"permutation", matrix_transposition(other)}});
  }
  return sketch.rescale("MatMul", {x, other},
                        {{"transpose_a", transposes_a}, {"transpose_b", transposes_b}});
}

Term flattened_mat_mul(Sketch& sketch, const Term& x) {
  if (x.rank() < 3) return times_matrix(sketch, x);
  const bool transposes = sketch.one_in(4);
  const std::int64_t leading = x.rank() - (transposes ? 2 : 1);
  std::vector<Entry> sizes;
  std::vector<Entry> flat{Entry::of(1)};
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const Entry size = sketch.size_of_axis(x, axis);
    if (axis < leading) flat[0] = sketch.product(flat[0], size);
    (axis < leading ? sizes : flat).push_back(size);
  }
  if (sketch.coin()) flat[0] = Entry::of(-1);
  const Term rows = sketch.add("Reshape", {x, sketch.list(flat)});
  const Term y = transposes ? sketch.add("Transpose", {rows}, {{"permutation", {0, 2, 1}}})
                            : times_matrix(sketch, rows);
  if (sketch.one_in(4)) std::ranges::reverse(sizes);
  for (std::int64_t axis = 1; axis < y.rank(); ++axis)
    sizes.push_back(sketch.size_of_axis(y, axis));
  if (sketch.one_in(4)) sizes[sketch.integer(0, x.rank() - 1)] = Entry::of(-1);
  return sketch.add("Reshape", {y, sketch.list(sizes)});
}

Term pool(Sketch& sketch, const Term& x) {
  const Term image = as_image(sketch, x);
  Attributes attributes = any_window(sketch, image);
  attributes.insert(attributes.end(), {{"kind", sketch.pick({"max", "average"})},
                                       {"kernel", any_kernel(sketch, image)},
                                       {"count_padding", sketch.one_in(4)},
                                       {"round_up", sketch.one_in(4)}});
  return sketch.add("Pool", {image}, attributes);
}

}  // namespace pinnace::fuzz

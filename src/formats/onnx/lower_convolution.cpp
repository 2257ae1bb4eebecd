// Convolutions. The graph has them channels-last, so each stands between transposes.
#include <algorithm>

#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "formats/onnx/windows.hpp"
#include "ops/grid_sample.hpp"
#include "ops/scatter.hpp"
#include "ops/transposed_convolution.hpp"

namespace pinnace::onnx {
namespace {

Term lower_conv(Layer& layer) {
  const Term x = layer.input(0);
  const Term weights = layer.input(1);
  return channels_first(emit(read_convolution(layer, x, weights),
                             {channels_last(x), channels_last(weights), layer.optional_input(2)}));
}

/// The spatial sizes of a ConvTranspose's output, and how far into the full result it starts.
struct SpreadRegion {
  Term sizes;
  Term start;
};

SpreadRegion find_spread_region(Layer& layer, const ops::Window& window, Term x, Term weights) {
  Builder& builder = layer.builder();
  const std::int64_t rank = x.rank() - 2;
  const Term strides = builder.list(window.strides);
  const Term full = (dimensions(x, 2) - 1) * strides +
                    (dimensions(weights, 2) - 1) * builder.list(window.dilations) + 1 +
                    builder.list(spatial_list(layer, "output_padding", rank, 0));
  const Ints asked = layer.integers("output_shape").value_or(Ints{});
  if (asked.empty() && window.padding == ops::Padding::given) {
    const Term before = builder.list(window.pads_before);
    return {full - before - builder.list(window.pads_after), before};
  }
  require(asked.empty() || std::ssize(asked) == rank || std::ssize(asked) == rank + 2,
          "output_shape has {} entries for {} spatial axes", asked.size(), rank);
  const Term sizes =
      asked.empty() ? dimensions(x, 2) * strides : builder.list({asked.end() - rank, asked.end()});
  const Term excess = maximum(full - sizes, 0);
  return {sizes, window.padding == ops::Padding::same ? excess / 2 : excess - excess / 2};
}

/// `x` is channels-last, and `weights` are ONNX's [in, out / groups, kernel...].
Term spread_by_groups(const ops::Window& window, Term x, Term weights, Term sizes,
                      std::int64_t groups) {
  const std::int64_t rank = x.rank() - 2;
  if (groups == 1)
    return emit(ops::TransposedConvolution{window}, {x, move_axis(weights, 0, -1), {}, sizes});
  // The same as a plain convolution, by the mirrored kernel, of x with its pixels set apart.
  Builder& builder = x.builder();
  const Term in_groups = reshape(weights, list_of({groups, -1, dimensions(weights, 1)}));
  const Term by_output = move_axis(in_groups, 1, -1);
  Term mirrored = reshape(by_output, list_of({-1, dimensions(by_output, 2)}));
  Term apart = x;
  if (std::ranges::max(window.strides) > 1) {
    apart = emit(ops::Dilate{},
                 {x, list_of({1, builder.list(window.strides), 1}), builder.scalar(x.dtype(), 0)});
  }
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    mirrored = reverse(mirrored, 1 + axis);
    const Term reach = (dimension(weights, 2 + axis) - 1) * window.dilations[axis];
    const Term needed = slice(sizes, 0, axis, axis + 1) + reach;
    const Term before = reach - window.pads_before[axis];
    const Term after = needed - before - dimension(apart, 1 + axis);
    apart = pad_axis(apart, 1 + axis, maximum(before, 0), maximum(after, 0));
    const Term first = maximum(-before, 0);
    apart = slice(apart, 1 + axis, first, first + needed);
  }
  return emit(ops::Convolution{{.dilations = window.dilations}, groups}, {apart, mirrored});
}

Term lower_conv_transpose(Layer& layer) {
  const Term x = layer.input(0);
  const Term weights = layer.input(1);
  check_kernel_shape(layer, weights);
  require_rank(weights, x.rank(), "the weights");
  const ops::Window given = read_window(layer, x);
  const auto [sizes, start] = find_spread_region(layer, given, x, weights);
  const std::int64_t groups = layer.count("group", 1);

  ops::Window window{given.strides, given.dilations};
  const std::optional<Ints> known_start = start.integers();
  window.pads_before = known_start.value_or(Ints(window.strides.size()));
  Term y = spread_by_groups(window, channels_last(x), weights, known_start ? sizes : start + sizes,
                            groups);
  for (std::int64_t axis = 0; !known_start && axis < x.rank() - 2; ++axis) {
    y = slice(y, 1 + axis, slice(start, 0, axis, axis + 1), kEnd);
  }
  const Term bias = layer.optional_input(2);
  if (bias) require_shape(bias, {y.size(-1)}, "the bias");
  return channels_first(bias ? y + bias : y);
}

/// Samples x where the offsets say, and multiplies the samples by the weights.
Term lower_deform_conv(Layer& layer) {
  const Term x = widened(layer.input(0));
  const Term weights = widened(layer.input(1));
  const Term offsets = widened(layer.input(2));
  if (x.rank() != 4) fail(ErrorCode::unsupported, "it is supported on two spatial axes alone");
  const ops::Convolution plain = read_convolution(layer, x, weights);
  const std::int64_t offset_groups = layer.count("offset_group", 1);
  const Terms kernel{dimension(weights, 2), dimension(weights, 3)};
  const Terms outputs{dimension(offsets, 2), dimension(offsets, 3)};
  const Term images = dimension(x, 0) * offset_groups;

  const Term moves =
      reshape(offsets, list_of({images, kernel[0], kernel[1], 2, outputs[0], outputs[1]}));
  const Terms positions = tap_positions(plain.window, kernel, outputs);
  constexpr DataType kExact = DataType::float64;  // So that a whole pixel stays one.
  const auto coordinate = [&](std::int64_t axis) {
    const Term pixel = cast(positions[axis], kExact) + cast(pick(moves, 3, axis), kExact);
    return unsqueeze((2 * pixel + 1) / cast(dimension(x, 2 + axis), kExact) - 1, {-1});
  };
  Term samples =
      emit(ops::GridSample{}, {channels_last(reshape(x, list_of({images, -1, dimensions(x, 2)}))),
                               concatenate({coordinate(1), coordinate(0)}, -1)});
  if (const Term mask = widened(layer.optional_input(4))) {
    samples = samples * reshape(mask, list_of({dimensions(samples, 0, -1), 1}));
  }
  const Term columns =
      reshape(channels_first(samples),
              list_of({dimension(x, 0), plain.groups, -1, outputs[0] * outputs[1]}));
  const Term rows =
      reshape(weights, list_of({plain.groups, dimension(weights, 0) / plain.groups, -1}));
  const Term y = reshape(matrix_product(rows, columns),
                         list_of({dimension(x, 0), -1, outputs[0], outputs[1]}));
  const Term bias = widened(layer.optional_input(3));
  if (bias) require_shape(bias, {weights.size(0)}, "the bias");
  return cast(bias ? y + along_axis(bias, 1, 4) : y, layer.input(0).dtype());
}

Term lower_col2im(Layer& layer) {
  const Term x = layer.input(0);
  const Term image = layer.input(1);
  require_rank(x, 3, "the input");
  require_rank(image, 1, "image_shape");
  const std::int64_t rank = image.size(0);
  if (rank < 1 || rank > 4)
    fail(ErrorCode::unsupported, "it is supported on one to four spatial axes");
  require_shape(layer.input(2), {rank}, "block_shape");
  const Ints pads = spatial_list(layer, "pads", 2 * rank, 0);
  const ops::Window window{spatial_list(layer, "strides", rank, 1),
                           spatial_list(layer, "dilations", rank, 1),
                           ops::Padding::given,
                           {pads.begin(), pads.begin() + rank},
                           {pads.begin() + rank, pads.end()}};
  Terms sizes;
  Terms kernel;
  Terms outputs;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    sizes.push_back(slice(image, 0, axis, axis + 1));
    kernel.push_back(slice(layer.input(2), 0, axis, axis + 1));
    outputs.push_back(
        count_windows(window, static_cast<std::size_t>(axis), sizes.back(), kernel.back()));
  }
  const Terms positions = tap_positions(window, kernel, outputs);
  Term pixel = x.builder().scalar(DataType::int64, 0);
  Term is_inside = x.builder().scalar(DataType::boolean, 1);
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    pixel = pixel * sizes[axis] + positions[axis];
    is_inside = is_inside & at_most(0, positions[axis]) & less(positions[axis], sizes[axis]);
  }
  // What falls on the padding goes to one more pixel, which is dropped.
  const Term pixels = product(image);
  const Term places = unsqueeze(flatten(select(is_inside, pixel, pixels)), {1});
  const Term channels = dimension(x, 1) / product(layer.input(2));
  const Term planes = dimension(x, 0) * channels;
  const Term updates = transpose(reshape(x, list_of({planes, dimension(places, 0)})), {1, 0});
  const Term sums = emit(ops::ScatterNd{ops::ScatterNd::Kind::add},
                         {filled(list_of({pixels + 1, planes}), x.dtype(), 0), places, updates});
  return reshape(transpose(slice(sums, 0, 0, pixels), {1, 0}),
                 list_of({dimension(x, 0), channels, image}));
}

Term lower_causal_conv(Layer& layer) {
  const Term x = layer.input(0);
  const Term weights = layer.input(1);
  require_rank(x, 3, "the input");
  require_rank(weights, 3, "the weights");
  if (weights.size(0) == kUnknown)
    fail(ErrorCode::unsupported, "the number of channels must be known");
  const std::int64_t dilation = layer.count("dilation", 1);
  const Term history = (dimension(weights, 2) - 1) * dilation;
  const Term past = layer.optional_input(3);
  const Term whole = past ? concatenate({past, x}, 2) : pad_axis(x, 2, history, 0);
  layer.set_output(1, slice(whole, 2, dimension(x, 2), kEnd));

  // One more step at the end lets a window fit even if x is empty.
  const Term padded = x.size(2) > 0 ? whole : pad_axis(whole, 2, 0, 1);
  Term y = channels_first(
      emit(ops::Convolution{{.dilations = {dilation}}, weights.size(0)},
           {channels_last(padded), channels_last(weights), layer.optional_input(2)}));
  if (padded != whole) y = slice(y, 2, 0, -1);
  const bool gates =
      layer.choice<bool>("activation", {{"none", false}, {"silu", true}, {"swish", true}});
  return gates ? unary(ops::Unary::Kind::silu, y) : y;
}

}  // namespace

std::span<const Row> convolution_rows() {
  static constexpr Row kRows[] = {
      {"CausalConvWithState", 27, lower_causal_conv},
      {"Col2Im", 18, lower_col2im},
      {"Conv", 1, lower_conv},
      {"ConvTranspose", 1, lower_conv_transpose},
      {"DeformConv", 19, lower_deform_conv},
  };
  return kRows;
}

}  // namespace pinnace::onnx

// Pools, resizes, rearrangements of pixels, and detection.

#include <algorithm>
#include <limits>
#include <numeric>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/depth_space.hpp"
#include "ops/detection_post_process.hpp"
#include "ops/pad.hpp"
#include "ops/pool.hpp"
#include "ops/resize.hpp"
#include "ops/rules.hpp"
#include "ops/slice.hpp"
#include "ops/space_batch.hpp"

namespace pinnace::armnn_file {
namespace {

/// Strides of 0 ask for one window. If it has no size either, it covers the image.
void make_global(ops::Pool& pool, const Shape& x) {
  for (std::size_t i = 0; i < pool.kernel.size(); ++i) {
    pool.window.strides[i] = ops::kMaxSetting;
    if (pool.kernel[i] == 0) pool.kernel[i] = x[i + 1];
  }
  pool.round_up = false;
}

template <class Options>
void pool_with(Layer& layer, const Options& options, const Ints& kernel,
               const ops::Window& window) {
  using enum ops::Pool::Kind;
  const ValueId x = to_channels_last(layer, layer.input_like_output(0), options.layout());
  require(layer.shape(x).rank() == kernel.size() + 2, "its input must have {} dimensions, not {}",
          kernel.size() + 2, layer.shape(x).rank());
  ops::Pool pool{.kind = counterpart(options.kind(), {max, average, l2}, "kind of pool"),
                 .kernel = kernel,
                 .window = window,
                 .rounding = kRounding,
                 .count_padding = counterpart(options.padding(), {true, false}, "padding method"),
                 .round_up = counterpart(options.rounding(), {false, true}, "rounding")};
  const auto is_zero = [](std::int64_t value) { return value == 0; };
  if (std::ranges::all_of(pool.window.strides, is_zero)) make_global(pool, layer.shape(x));
  layer.output(from_channels_last(layer, layer.add(pool, {x}), options.layout()));
}

void lower_pooling_2d(Layer& layer) {
  const auto& options = layer.options<schema::Pooling2d>();
  pool_with(layer, options, {options.height(), options.width()},
            {.strides = {options.stride_y(), options.stride_x()},
             .pads_before = {options.top(), options.left()},
             .pads_after = {options.bottom(), options.right()}});
}

void lower_pooling_3d(Layer& layer) {
  const auto& options = layer.options<schema::Pooling3d>();
  pool_with(layer, options, {options.depth(), options.height(), options.width()},
            {.strides = {options.stride_z(), options.stride_y(), options.stride_x()},
             .pads_before = {options.front(), options.top(), options.left()},
             .pads_after = {options.back(), options.bottom(), options.right()}});
}

template <class Options>
void resize_with(Layer& layer, const Options& options, ops::Resize::Mode mode) {
  const ValueId y =
      layer.add(ops::Resize{mode, options.align_corners(), options.half_pixel(), kRounding},
                {to_channels_last(layer, layer.input_like_output(0), options.layout()),
                 layer.integers({options.height(), options.width()})});
  layer.output(from_channels_last(layer, y, options.layout()));
}

void lower_resize(Layer& layer) {
  using enum ops::Resize::Mode;
  const auto& options = layer.options<schema::Resize>();
  resize_with(layer, options, counterpart(options.kind(), {nearest, linear}, "kind of resize"));
}

void lower_resize_bilinear(Layer& layer) {
  resize_with(layer, layer.options<schema::ResizeBilinear>(), ops::Resize::Mode::linear);
}

template <class Op>
ValueId move_blocks(Layer& layer) {
  const auto& options = layer.options<schema::DepthSpace>();
  const ValueId x = to_channels_last(layer, layer.input(0), options.layout());
  return from_channels_last(layer, layer.add(Op{options.block()}, {x}), options.layout());
}

void lower_depth_to_space(Layer& layer) {
  layer.output_stored(move_blocks<ops::DepthToSpace>(layer));
}

void lower_space_to_depth(Layer& layer) { layer.output(move_blocks<ops::SpaceToDepth>(layer)); }

/// What SpaceToBatchNd and BatchToSpaceNd share.
struct Blocks {
  explicit Blocks(Layer& layer)
      : options(layer.options<schema::SpaceBatch>()),
        sizes(layer.file().integers(options.block())),
        margins(layer.file().integers(options.margins())),
        x(to_channels_last(layer, layer.input_of_rank(0, sizes.size() + 2), options.layout())) {
    require(margins.size() == 2 * sizes.size(), "it has {} margins for {} spatial axes",
            margins.size(), sizes.size());
  }

  const schema::SpaceBatchOptions& options;
  Ints sizes;
  Ints margins;
  ValueId x;
};

void lower_space_to_batch(Layer& layer) {
  const Blocks blocks(layer);
  Ints pads(blocks.margins.size() + 4);
  std::ranges::copy(blocks.margins, pads.begin() + 2);
  const ValueId padded =
      layer.add(ops::Pad{}, {blocks.x, layer.integers(pads, {std::ssize(pads) / 2, 2})});
  const ValueId y = layer.add(ops::SpaceToBatch{blocks.sizes}, {padded});
  layer.output(from_channels_last(layer, y, blocks.options.layout()));
}

void lower_batch_to_space(Layer& layer) {
  const Blocks blocks(layer);
  Ints axes;
  Ints begins;
  Ints ends;
  for (std::int64_t i = 0; i < std::ssize(blocks.sizes); ++i) {
    const std::int64_t crop_after = blocks.margins[2 * i + 1];
    axes.push_back(i + 1);
    begins.push_back(blocks.margins[2 * i]);
    ends.push_back(crop_after == 0 ? std::numeric_limits<std::int64_t>::max() : -crop_after);
  }
  const ValueId whole = layer.add(ops::BatchToSpace{blocks.sizes}, {blocks.x});
  const ValueId y =
      layer.add(ops::Slice{axes}, {whole, layer.integers(begins), layer.integers(ends)});
  layer.output(from_channels_last(layer, y, blocks.options.layout()));
}

void lower_detection(Layer& layer) {
  using enum ops::DetectionPostProcess::Suppression;
  const auto& options = layer.options<schema::DetectionPostProcess>();
  ops::DetectionPostProcess op{.suppression = options.per_class() ? per_class : across_classes,
                               .classes = options.classes(),
                               .max_detections = options.max_detections(),
                               .max_classes_per_detection = options.classes_per_detection(),
                               .score_threshold = options.score_threshold(),
                               .iou_threshold = options.overlap_threshold(),
                               .y_scale = options.scale_y(),
                               .x_scale = options.scale_x(),
                               .height_scale = options.scale_height(),
                               .width_scale = options.scale_width()};
  if (options.per_class()) op.detections_per_class = options.detections_per_class();
  const auto* anchors = layer.table<schema::DetectionPostProcess>().anchors();
  for (const ValueId y :
       layer.add_node(op, {layer.input(0), layer.input(1), layer.tensor(anchors, "its anchors")})) {
    layer.output(y);
  }
}

}  // namespace

Lowerings image_lowerings() {
  using enum schema::Layer;
  return {
      {BatchToSpaceNd, lower_batch_to_space},  {DepthToSpace, lower_depth_to_space},
      {DetectionPostProcess, lower_detection}, {Pooling2d, lower_pooling_2d},
      {Pooling3d, lower_pooling_3d},           {Resize, lower_resize},
      {ResizeBilinear, lower_resize_bilinear}, {SpaceToBatchNd, lower_space_to_batch},
      {SpaceToDepth, lower_space_to_depth},
  };
}

}  // namespace pinnace::armnn_file

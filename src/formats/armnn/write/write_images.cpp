// Pools, resizes, rearrangements of pixels, and detection.

#include <array>

#include "formats/armnn/write/windows.hpp"
#include "formats/armnn/write/writers.hpp"
#include "ops/depth_space.hpp"
#include "ops/detection_post_process.hpp"
#include "ops/pool.hpp"
#include "ops/resize.hpp"
#include "ops/space_batch.hpp"

namespace pinnace::armnn_file {
namespace {

/// For a layer that wants an image where the node has one spatial axis.
Edge add_on_image(const Task& task, const Edge& input, schema::Layer kind,
                  flatbuffers::Offset<void> options) {
  const Edge x = reshape(task.net, input, as_image(input.shape()));
  return task.net.add(kind, {x}, x.with_shape(as_image(task.output().shape)), {options});
}

Edge add_pool(const Task& task, const ops::Pool& op, schema::PoolKind kind, const Edge& input) {
  const ops::WindowAxes axes = op.axes({task.operands});
  // Padding that is not counted can as well stand for a last window's overhang.
  const bool counts = op.count_padding && op.kind != ops::Pool::Kind::max;
  std::array<std::uint32_t, ops::kMaxSpatialRank> after{};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const ops::WindowAxis& axis = axes[i];
    if (axis.dilation != 1 && axis.kernel != 1) cannot_hold("with dilations");
    after[i] =
        narrow(counts ? op.padded_size(axes, i) - axis.pad_before - axis.input : pad_after(axis));
  }
  const bool rounds_up = counts && op.round_up && op.window.padding == ops::Padding::given;
  const auto rounding = rounds_up ? schema::SizeRounding::Ceiling : schema::SizeRounding::Floor;
  const auto padding = counts ? schema::PoolPadding::Counted : schema::PoolPadding::Excluded;
  const auto& [z, y, x] = axes;
  if (task.x().shape().rank() == 5) {
    const auto options = schema::CreatePooling3dOptions(
        task.net.builder(), kind, narrow(x.pad_before), after[2], narrow(y.pad_before), after[1],
        narrow(z.pad_before), after[0], narrow(x.kernel), narrow(y.kernel), narrow(z.kernel),
        narrow(x.stride), narrow(y.stride), narrow(z.stride), rounding, padding,
        schema::Layout::NDHWC);
    return add_on_image(task, input, schema::Layer::Pooling3d, options.Union());
  }
  const auto options = schema::CreatePooling2dOptions(
      task.net.builder(), kind, narrow(x.pad_before), after[2], narrow(y.pad_before), after[1],
      narrow(x.kernel), narrow(y.kernel), narrow(x.stride), narrow(y.stride), rounding, padding);
  return add_on_image(task, input, schema::Layer::Pooling2d, options.Union());
}

Edge write_pool(const Task& task, const ops::Pool& op) {
  using enum schema::PoolKind;
  Network& net = task.net;
  const schema::PoolKind kind = std::array{Max, Average, L2}[static_cast<std::size_t>(op.kind)];
  if (kind != L2 || net.is_newest()) return add_pool(task, op, kind, task.x());
  // The reader of old releases knows the other two alone.
  const Edge x = real(net, task.x());
  const Edge mean =
      add_pool(task, op, Average, activation(net, schema::ActivationKind::Square, x, x.type));
  return activation(net, schema::ActivationKind::Sqrt, mean, mean.type);
}

Edge write_resize(const Task& task, const ops::Resize& op) {
  if (op.align_corners && op.half_pixel_centers)
    cannot_hold("with aligned corners and half pixels");
  const Shape& shape = task.output().shape;
  const auto kind = op.mode == ops::Resize::Mode::linear ? schema::ResizeKind::Bilinear
                                                         : schema::ResizeKind::Nearest;
  const auto options =
      schema::CreateResizeOptions(task.net.builder(), narrow(shape[1]), narrow(shape[2]), kind,
                                  schema::Layout::NHWC, op.align_corners, op.half_pixel_centers);
  return add_on_image(task, task.x(), schema::Layer::Resize, options.Union());
}

template <class Op, schema::Layer kind>
Edge write_depth_space(const Task& task, const Op& op) {
  return add_on_image(
      task, task.x(), kind,
      schema::CreateDepthSpaceOptions(task.net.builder(), narrow(op.block)).Union());
}

template <class Op, schema::Layer kind>
Edge write_space_batch(const Task& task, const Op& op) {
  const std::size_t rank = task.x().shape().rank();
  if ((rank != 3 && rank != 4) || op.blocks.size() != rank - 2) {
    cannot_hold("other than over the spatial axes of an image or a signal");
  }
  const auto blocks = task.net.unsigned_list(rank == 3 ? Ints{1, op.blocks[0]} : op.blocks);
  const auto options = schema::CreateSpaceBatchOptions(task.net.builder(), blocks,
                                                       task.net.unsigned_list(Ints(4, 0)));
  return add_on_image(task, task.x(), kind, options.Union());
}

/// Arm NN wants four numbers for each box, and always a score for the background.
Edges write_detection(const Task& task, const ops::DetectionPostProcess& op) {
  Network& net = task.net;
  const Edge boxes = slice_along(net, task.x(), 2, 0, 4);
  const Edge& given = task.inputs[1];
  const Edge scores = pad(net, given, {0, 0, 0, 0, op.classes + 1 - given.shape()[2], 0}, 0);
  const auto options = schema::CreateDetectionOptions(
      net.builder(), narrow(op.max_detections), narrow(op.max_classes_per_detection),
      narrow(op.detections_per_class), op.score_threshold, op.iou_threshold, narrow(op.classes),
      op.suppression == ops::DetectionPostProcess::Suppression::per_class, op.x_scale, op.y_scale,
      op.width_scale, op.height_scale);
  return net.add_layer(schema::Layer::DetectionPostProcess, {boxes, scores}, task.outputs,
                       {options.Union(), net.held(task.inputs[2])});
}

}  // namespace

Writers image_writers() {
  return {writer<write_depth_space<ops::DepthToSpace, schema::Layer::DepthToSpace>>(),
          writer<write_depth_space<ops::SpaceToDepth, schema::Layer::SpaceToDepth>>(),
          writer<write_detection>(),
          writer<write_pool>(),
          writer<write_resize>(),
          writer<write_space_batch<ops::BatchToSpace, schema::Layer::BatchToSpaceNd>>(),
          writer<write_space_batch<ops::SpaceToBatch, schema::Layer::SpaceToBatchNd>>()};
}

}  // namespace pinnace::armnn_file

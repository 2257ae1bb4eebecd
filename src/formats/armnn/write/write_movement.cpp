// Operators that move elements, or look them up.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/sizes.hpp"
#include "formats/armnn/write/writers.hpp"
#include "graph/type_check.hpp"
#include "ops/concatenate.hpp"
#include "ops/elements.hpp"
#include "ops/gather.hpp"
#include "ops/pad.hpp"
#include "ops/placed_slice.hpp"
#include "ops/repeat.hpp"
#include "ops/reshape.hpp"
#include "ops/rules.hpp"
#include "ops/scatter.hpp"
#include "ops/slice.hpp"
#include "ops/transpose.hpp"

namespace pinnace::armnn_file {
namespace {

template <class Op>
Edge write_view(const Task& task, const Op& /*op*/) {
  return reshape(task.net, task.x(), task.output().shape);
}

Edge write_transpose(const Task& task, const ops::Transpose& op) {
  return transpose(task.net, task.x(), op.permutation);
}

Edge write_concatenate(const Task& task, const ops::Concatenate& op) {
  Edges parts = task.inputs;
  std::erase_if(parts, [](const Edge& part) { return part.shape().element_count() == 0; });
  return concatenate(task.net, parts, ops::resolve_axis(op.axis, task.x().shape().rank()));
}

Edge strided_slice(Network& net, const Edge& x, const Ints& begins, const Ints& steps,
                   const Shape& sizes) {
  if (std::ranges::count(steps, 1) == std::ssize(steps)) return slice(net, x, begins, sizes);
  Ints ends;
  std::int32_t open_ends = 0;
  for (std::size_t axis = 0; axis < sizes.rank(); ++axis) {
    ends.push_back(begins[axis] + (sizes[axis] - 1) * steps[axis] + (steps[axis] > 0 ? 1 : -1));
    if (ends.back() < 0) open_ends |= 1 << axis;  // Or it would count from the end.
  }
  const std::array lists{net.signed_list(begins), net.signed_list(ends), net.signed_list(steps)};
  const auto options =
      schema::CreateStridedSliceOptions(net.builder(), lists[0], lists[1], lists[2], 0, open_ends);
  return net.add(schema::Layer::StridedSlice, {x}, x.with_shape(sizes), {options.Union()});
}

Edge write_slice(const Task& task, const ops::Slice& op) {
  const auto runs = op.runs({task.operands});
  Ints begins;
  Ints steps;
  for (const ops::Slice::Run& run : std::span(runs).first(task.x().shape().rank())) {
    begins.push_back(run.first);
    steps.push_back(run.step);
  }
  return strided_slice(task.net, task.x(), begins, steps, task.output().shape);
}

Edge write_extract_slice(const Task& task, const ops::ExtractSlice& op) {
  const Shape& shape = task.x().shape();
  const std::int64_t first =
      op.first_element(shape, task.constant(1, "starts"), task.output().shape);
  const Shape strides = dense_strides(shape);
  Ints begins;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    begins.push_back(first / strides[axis] % shape[axis]);
  return slice(task.net, task.x(), begins, task.output().shape);
}

/// Old releases would overlook the mode, and pad with zeros. `gap` is 1 if the edge is not
/// repeated.
Edge mirror_by_slices(Network& net, Edge x, const Ints& margins, std::int64_t gap) {
  for (std::size_t axis = 0; axis < x.shape().rank(); ++axis) {
    const auto backwards = [&](std::int64_t from, std::int64_t count) {
      Ints begins(x.shape().rank(), 0);
      Ints steps(x.shape().rank(), 1);
      Shape sizes = x.shape();
      begins[axis] = from;
      steps[axis] = -1;
      sizes[axis] = count;
      return strided_slice(net, x, begins, steps, sizes);
    };
    const std::int64_t before = margins[2 * axis];
    const std::int64_t after = margins[2 * axis + 1];
    Edges parts;
    if (before > 0) parts.push_back(backwards(before - 1 + gap, before));
    parts.push_back(x);
    if (after > 0) parts.push_back(backwards(x.shape()[axis] - 1 - gap, after));
    x = concatenate(net, parts, axis);
  }
  return x;
}

Edge write_pad(const Task& task, const ops::Pad& op) {
  const Edge& x = task.x();
  const Operand pads = task.constant(1, "pads");
  Ints margins(2 * x.shape().rank());
  for (std::size_t i = 0; i < margins.size(); ++i) margins[i] = pads.integer(i);
  if (op.mode == ops::Pad::Mode::constant) {
    const auto zero = static_cast<double>(ops::affine_of(x.type.quantization).zero_point);
    return pad(task.net, x, margins,
               task.has(2) ? ops::read_stored(task.constant(2, "a value"), 0) : zero);
  }
  const bool reflects = op.mode == ops::Pad::Mode::reflect;
  if (!task.net.is_newest()) return mirror_by_slices(task.net, x, margins, reflects ? 1 : 0);
  return pad(task.net, x, margins, 0,
             reflects ? schema::PadKind::Reflect : schema::PadKind::Symmetric);
}

/// For Tile and BroadcastTo.
template <class Op>
Edge write_repeat(const Task& task, const Op& /*op*/) {
  const Shape& shape = task.output().shape;
  Edge x = with_rank(task.net, task.x(), shape.rank());
  if (x.shape() == shape) return x;
  Ints counts;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    counts.push_back(shape[axis] / x.shape()[axis]);
  return task.net.add(schema::Layer::Tile, {x}, task.output(), {task.net.list(counts).Union()});
}

/// As int32. Constant ones no longer count from the end; they index axes of `sizes` in turn.
Edge indices_of(const Task& task, std::span<const std::int64_t> sizes, bool from_end) {
  const Edge& given = task.inputs[1];
  if (!given.is_constant()) {
    // The indices are what is stored, whatever scale they have.
    const TensorType type{DataType::int32, given.shape()};
    return given.type == type ? given : task.net.add(schema::Layer::Cast, {given}, type);
  }
  std::vector<std::int32_t> indices(given.shape().element_count());
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    const std::int64_t size = sizes[i % sizes.size()];
    const std::int64_t index = ops::read_integer(given.operand(), i);
    if (index >= size || index < (from_end ? -size : 0)) cannot_hold("with an index out of range");
    indices[i] = static_cast<std::int32_t>(index < 0 ? index + size : index);
  }
  return constant_of<std::int32_t>(given.shape(), indices);
}

Edge gather(Network& net, const Edge& x, const Edge& indices, std::size_t axis) {
  Ints sizes(x.shape().begin(), x.shape().end());
  const Shape index_shape = stored_shape(indices.shape());
  const auto place = sizes.erase(sizes.begin() + static_cast<std::ptrdiff_t>(axis));
  sizes.insert(place, index_shape.begin(), index_shape.end());
  const auto options = schema::CreateGatherOptions(net.builder(), static_cast<std::int32_t>(axis));
  return net.add(schema::Layer::Gather, {x, indices}, x.with_shape(Shape(sizes)),
                 {options.Union()});
}

Edge write_gather(const Task& task, const ops::Gather& op) {
  Network& net = task.net;
  if (op.batch_dims != 0) cannot_hold("with batch_dims");
  const Shape& shape = task.x().shape();
  const std::size_t axis = ops::resolve_axis(op.axis, shape.rank());
  const Edge indices = indices_of(task, {shape.begin() + axis, 1}, op.from_end);
  if (axis == 0 || net.is_newest()) return gather(net, task.x(), indices, axis);
  // The reference kernel of old releases takes the first axis, whichever is named.
  const Shape middle{extent(shape, 0, axis), shape[axis], extent(shape, axis + 1, shape.rank())};
  const Edge rows = transpose(net, reshape(net, task.x(), middle), {1, 0, 2});
  const Edge picked =
      gather(net, rows, reshape(net, indices, {indices.shape().element_count()}), 0);
  return transpose(net, picked, {1, 0, 2});
}

Edge tuples_of(const Task& task, bool from_end) {
  const auto length = static_cast<std::size_t>(task.inputs[1].shape().back());
  return indices_of(task, {task.x().shape().begin(), length}, from_end);
}

Edge write_gather_nd(const Task& task, const ops::GatherNd& op) {
  return task.net.add(schema::Layer::GatherNd, {task.x(), tuples_of(task, op.from_end)},
                      task.output());
}

/// Arm NN wants a plain list of tuples.
Edge write_scatter_nd(const Task& task, const ops::ScatterNd& op) {
  using enum schema::ScatterKind;
  Network& net = task.net;
  if (op.kind == ops::ScatterNd::Kind::multiply) cannot_hold("of the kind multiply");
  const bool sums =
      op.kind == ops::ScatterNd::Kind::add || op.kind == ops::ScatterNd::Kind::subtract;
  if (const DataType dtype = task.x().type.dtype;
      sums && is_integer(dtype) && size_of(dtype) <= 2) {
    cannot_hold("that sums {}", dtype);  // It would saturate, and not wrap around.
  }
  const Edge tuples = tuples_of(task, op.from_end);
  const std::int64_t length = tuples.shape().back();
  Ints sizes{tuples.shape().element_count() / length};
  sizes.insert(sizes.end(), task.x().shape().begin() + length, task.x().shape().end());
  if (task.inputs[2].shape().element_count() != Shape(sizes).element_count()) {
    cannot_hold("with one update for all places");
  }
  const Edges inputs{task.x(), reshape(net, tuples, {sizes[0], length}),
                     reshape(net, task.inputs[2], Shape(sizes))};
  const schema::ScatterKind kind =
      std::array{Update, Add, Sub, Mul, Max, Min}[static_cast<std::size_t>(op.kind)];
  return net.add(schema::Layer::ScatterNd, inputs, task.output(),
                 {schema::CreateScatterNdOptions(net.builder(), kind).Union()});
}

}  // namespace

Writers movement_writers() {
  return {writer<write_concatenate>(),
          writer<write_extract_slice>(),
          writer<write_gather>(),
          writer<write_gather_nd>(),
          writer<write_pad>(),
          writer<write_repeat<ops::BroadcastTo>>(),
          writer<write_repeat<ops::Tile>>(),
          writer<write_scatter_nd>(),
          writer<write_slice>(),
          writer<write_transpose>(),
          writer<write_view<ops::Reshape>>(),
          writer<write_view<ops::Squeeze>>(),
          writer<write_view<ops::Unsqueeze>>()};
}

}  // namespace pinnace::armnn_file

#include "backends/opencl/lowering/launches.hpp"
#include "backends/opencl/lowering/rules.hpp"
#include "base/sizes.hpp"
#include "ops/normalize.hpp"
#include "ops/reduce.hpp"
#include "ops/rules.hpp"
#include "ops/softmax.hpp"

namespace pinnace::opencl {

void launch_lines(Lowering& lowering, const Argument& y, const Argument& x, const Shape& shape,
                  std::uint32_t axes, int kind, float parameter, const Fusion& fusion) {
  if (y.placed.size == 0) return;
  const auto is_along = [&](std::size_t axis) { return ((axes >> axis) & 1U) != 0; };
  Shape reduced = shape;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (is_along(axis)) reduced[axis] = 1;
  }
  const Shape from = dense_strides(shape);
  const Shape to = dense_strides(reduced);
  WalkAxes lines;
  WalkAxes along;
  bool is_across = false;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) is_across = !is_along(axis);
    if (is_along(axis)) along.push_back({shape[axis], {from[axis]}});
    if (!is_along(axis)) lines.push_back({shape[axis], {to[axis], from[axis]}});
  }
  const int width = lowering.session.width();
  LineJob job{.lines = walk_of(lines),
              .along = walk_of(along),
              .is_across = is_across ? 1 : 0,
              .kind = kind,
              .parameter = parameter,
              .epilogue = fusion.epilogue};
  job.items = count_items(job.lines, is_across ? width : 1);
  job.pieces = count_items(job.along, is_across ? 1 : width);
  job.length = count_items(job.along);

  // Loads across lines coalesce as they are, so those take a team only to fill the device.
  constexpr int kTeam = 32;
  const bool takes_team = lowering.session.style != Style::cpu && job.pieces >= kTeam &&
                          (!is_across || job.items < 256 * lowering.session.device.compute_units);
  const Launch launch = lowering.describe(
      "lines", "lines", job,
      {{"y", y}, {"x", x}, {"first", fusion.operands[0]}, {"second", fusion.operands[1]}},
      fusion.definitions() + define("FAMILY", kind / NORMALIZE * NORMALIZE));
  if (takes_team) {
    const Variant team{.definitions = define("TEAM", kTeam),
                       .items = {narrow(std::int64_t{job.items} * kTeam), 1, 1},
                       .group = {kTeam, 1, 1},
                       .needs_whole_group = true};
    if (prepare(lowering.session, launch, team)) return lowering.launch(launch, {team});
  }
  Variant alone = lowering.in_a_row(job.items);
  alone.definitions = define("TEAM", 1);
  lowering.launch(launch, {alone});
}

Objection object_to_softmax(const Graph& graph, const Node& node) {
  if (node.op.as<ops::Softmax>()->uses_tables(graph.type(node.inputs[0]))) {
    return "it does not follow TFLite's tables for int16";
  }
  return object_unless_real(graph, node);
}

Objection object_to_reduce(const Graph& graph, const Node& node) {
  if (node.op.as<ops::Reduce>()->kind == ops::Reduce::Kind::product &&
      !graph.type(node.inputs[0]).quantization.empty()) {
    return "it has no kernel for a quantized product";
  }
  return object_unless_real(graph, node);
}

void lower_reduce(Lowering& lowering) {
  const auto& op = lowering.op<ops::Reduce>();
  launch_lines(lowering, lowering.output(), lowering.input(), lowering.input_type().shape,
               op.reduced_axes(lowering.operands()), static_cast<int>(op.kind), 0);
}

void lower_normalize(Lowering& lowering) {
  const auto& op = lowering.op<ops::Normalize>();
  const Shape& shape = lowering.input_type().shape;
  launch_lines(lowering, lowering.output(), lowering.input(), shape,
               ops::distinct_axes(op.axes, shape.rank()), NORMALIZE + static_cast<int>(op.kind),
               op.epsilon, fuse(lowering));
}

void lower_softmax(Lowering& lowering) {
  const auto& op = lowering.op<ops::Softmax>();
  const Shape& shape = lowering.input_type().shape;
  launch_lines(lowering, lowering.output(), lowering.input(), shape,
               1U << ops::resolve_axis(op.axis, shape.rank()), op.log ? LOG_SOFTMAX : SOFTMAX,
               op.beta);
}

}  // namespace pinnace::opencl

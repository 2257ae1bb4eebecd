#include <algorithm>
#include <cstring>

#include "backends/opencl/lowering/launches.hpp"
#include "backends/opencl/lowering/rules.hpp"
#include "base/sizes.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/mat_mul.hpp"
#include "ops/transposed_convolution.hpp"

namespace pinnace::opencl {
namespace {

/// A row of real zeros, of the type of `x`.
Argument padding_for(const Lowering& lowering, const Argument& x, std::int64_t depth) {
  const std::size_t size = size_of(x.dtype());
  const auto zero = static_cast<std::int64_t>(x.placed.zero);
  std::vector<std::byte> bytes(depth * size);
  for (std::size_t i = 0; i < bytes.size(); i += size) std::memcpy(&bytes[i], &zero, size);
  return lowering.table({x.dtype(), {depth}}, bytes);
}

/// With what every operator here has in the same place.
Product begin_product(Lowering& lowering, const WeightForm& form, std::int64_t rows) {
  return {.y = lowering.output(),
          .x = lowering.input(),
          .packed = pack_weights(lowering, lowering.node().inputs[1], form),
          .bias = lowering.input(2),
          .fusion = fuse(lowering),
          .job = {.rows = narrow(rows),
                  .columns = narrow(form.columns),
                  .depth = narrow(form.depth),
                  .x_stride = narrow(form.depth),
                  .y_stride = narrow(lowering.output_type().shape.back())}};
}

Product begin_windowed_product(Lowering& lowering, std::int64_t groups) {
  const Shape& weights = lowering.input_type(1).shape;
  const Shape& y = lowering.output_type().shape;
  const WeightForm form{.matrices = groups,
                        .columns = weights[0] / groups,
                        .depth = extent(weights, 1, weights.rank()),
                        .has_channels_per_matrix = true};
  Product product = begin_product(lowering, form, extent(y, 0, y.rank() - 1));
  product.job.depth = narrow(weights.back());
  product.job.x_stride = narrow(lowering.input_type().shape.back());
  product.matrices = {
      {groups, {weights.back(), product.packed.matrix_size, form.columns, form.columns}}};
  // One axis is the same as two with a height of 1, which spares building a kernel.
  product.spatial_rank = std::max(static_cast<int>(y.rank()) - 2, 2);
  return product;
}

void lower_depthwise(Lowering& lowering, const ops::WindowAxes& axes) {
  const Shape& y = lowering.output_type().shape;
  const WeightForm form{.columns = y.back(), .depth = axes[1].kernel * axes[2].kernel};
  const PackedWeights packed = pack_weights(lowering, lowering.node().inputs[1], form);
  const Fusion fusion = fuse(lowering);
  WindowJob job{.images = narrow(y[0]),
                .channels = narrow(y.back()),
                .panel = packed.panel,
                .epilogue = fusion.epilogue};
  describe_window(job.axes, axes);
  std::vector<Variant> variants;
  for (const auto& [pixels, group] :
       {std::pair(4, 64), {2, 64}, {1, 64}, {4, 16}, {2, 128}, {8, 32}}) {
    const std::int64_t items = y[0] * axes[1].output *
                               divide_up<std::int64_t>(axes[2].output, pixels) *
                               divide_up(job.channels, lowering.session.width());
    variants.push_back({define("PIXELS", pixels), {items, 1, 1}, {group, 1, 1}});
  }
  lowering.launch(lowering.describe("window", "depthwise", job,
                                    {{"y", lowering.output()},
                                     {"x", lowering.input()},
                                     {"weights", packed.weights},
                                     {"bias", lowering.input(2)},
                                     {"scales", packed.scales},
                                     {"first", fusion.operands[0]},
                                     {"second", fusion.operands[1]},
                                     {"flag", lowering.overflow_flag(lowering.output())}},
                                    fusion.definitions()),
                  std::move(variants));
}

}  // namespace

void launch_product(Lowering& lowering, Product product) {
  ProductJob& job = product.job;
  job.panel = product.packed.panel;
  job.matrices = walk_of(product.matrices);
  job.epilogue = product.fusion.epilogue;
  std::int64_t depth_of_grid = count_items(job.matrices);
  for (const Axis& axis : std::span(job.axes).last(product.spatial_rank)) {
    depth_of_grid = narrow(depth_of_grid * axis.phases);
  }
  const Session& session = lowering.session;
  std::string definitions = product.fusion.definitions() + define("SPATIAL", product.spatial_rank);
  if (session.options.reduced_precision && session.device.has_half_arithmetic &&
      session.style == Style::mobile && product.x.dtype() == DataType::float16 &&
      product.y.dtype() == DataType::float16 &&
      product.packed.weights.dtype() == DataType::float16 &&
      product.packed.scales.placed.type == ABSENT) {
    definitions += define("HALF_ARITHMETIC", 1);
  }
  const Argument padding =
      product.spatial_rank == 0 ? Argument{} : padding_for(lowering, product.x, job.depth);
  lowering.launch(lowering.describe("product", "product", job,
                                    {{"y", product.y},
                                     {"x", product.x},
                                     {"weights", product.packed.weights},
                                     {"bias", product.bias},
                                     {"scales", product.packed.scales},
                                     {"first", product.fusion.operands[0]},
                                     {"second", product.fusion.operands[1]},
                                     {"padding", padding},
                                     {"flag", lowering.overflow_flag(product.y)}},
                                    definitions),
                  product_variants(session, job, depth_of_grid));
}

bool quantizes_input(const Operator& op) {
  const std::vector<Attribute> attributes = op.attributes();
  const auto found = std::ranges::find(attributes, "input_quantization", &Attribute::name);
  return found != attributes.end() &&
         std::get<std::string>(found->value) != name_of(ops::InputQuantization::none);
}

Objection object_to_product(const Graph& graph, const Node& node) {
  if (quantizes_input(node.op)) return "it does not quantize inputs as they arrive";
  if (graph.type(node.inputs[1]).dtype == DataType::int16)
    return "it has no kernel for int16 weights";
  return object_unless_real(graph, node);
}

void lower_convolution(Lowering& lowering) {
  const auto& op = lowering.op<ops::Convolution>();
  const ops::WindowAxes axes = op.axes(lowering.operands());
  const Shape& x = lowering.input_type().shape;
  if (op.groups > 1 && op.groups == x.back() && op.groups == lowering.output_type().shape.back() &&
      x.rank() <= 4) {
    return lower_depthwise(lowering, axes);
  }
  Product product = begin_windowed_product(lowering, op.groups);
  describe_window(product.job.axes, axes);
  const auto is_pointwise = [](const ops::WindowAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.input == axis.output;
  };
  if (std::ranges::all_of(axes, is_pointwise)) product.spatial_rank = 0;
  launch_product(lowering, std::move(product));
}

void lower_transposed_convolution(Lowering& lowering) {
  Product product = begin_windowed_product(lowering, 1);
  describe_window(product.job.axes,
                  lowering.op<ops::TransposedConvolution>().axes(lowering.operands()));
  std::int64_t rows = lowering.output_type().shape[0];
  for (Axis& axis : product.job.axes) {
    axis.phases = std::exchange(axis.stride, 1);
    axis.tap_step = -axis.tap_step;
    axis.origin = -axis.origin;
    rows *= divide_up(axis.output, axis.phases);
  }
  product.job.rows = narrow(rows);
  launch_product(lowering, std::move(product));
}

void lower_fully_connected(Lowering& lowering) {
  const Shape& weights = lowering.input_type(1).shape;
  const std::int64_t rows = lowering.output_type().shape.element_count() / weights[0];
  launch_product(lowering,
                 begin_product(lowering, {.columns = weights[0], .depth = weights[1]}, rows));
}

void lower_mat_mul(Lowering& lowering) {
  const auto& op = lowering.op<ops::MatMul>();
  const Shape& y = lowering.output_type().shape;
  const auto leading = [](const Shape& shape) {
    return Shape(std::span(shape.begin(), shape.rank() - 2));
  };
  const Shape a = leading(lowering.input_type().shape);
  const Shape b = leading(lowering.input_type(1).shape);
  const std::int64_t rows = y[y.rank() - 2];
  const WeightForm form{b.element_count(), y.back(), op.depth_of(lowering.input_type().shape),
                        op.transpose_b};
  // With one matrix of weights, all the rows are one product.
  Product product =
      begin_product(lowering, form, form.matrices == 1 ? a.element_count() * rows : rows);
  const std::int64_t a_size = rows * form.depth;
  if (op.transpose_a) {
    const Argument transposed = lowering.scratch(lowering.input_type());
    launch_copy(
        lowering, transposed, product.x,
        {{a.element_count(), {a_size, a_size}}, {rows, {form.depth, 1}}, {form.depth, {1, rows}}});
    product.x = transposed;
  }
  if (form.matrices != 1) product.matrices = broadcast_axes(leading(y), {{a, b, leading(y)}});
  for (auto& [size, strides] : product.matrices) {
    strides = {strides[0] * a_size, strides[1] * product.packed.matrix_size,
               strides[2] * rows * y.back()};
  }
  launch_product(lowering, std::move(product));
}

}  // namespace pinnace::opencl

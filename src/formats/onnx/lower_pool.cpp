// Pooling, and undoing it.
#include <algorithm>

#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "formats/onnx/windows.hpp"
#include "graph/type_check.hpp"
#include "ops/pool.hpp"
#include "ops/scatter.hpp"
#include "ops/unpool.hpp"

namespace pinnace::onnx {
namespace {

using PoolKind = ops::Pool::Kind;

Ints read_pool_kernel(Layer& layer, Term x) {
  require(layer.attribute("kernel_shape") != nullptr, "the attribute 'kernel_shape' is missing");
  return spatial_list(layer, "kernel_shape", x.rank() - 2, 1);
}

ops::Pool read_pool(Layer& layer, PoolKind kind) {
  const Term x = layer.input(0);
  ops::Window window = read_window(layer, x);
  const bool round_up = layer.flag("ceil_mode") && layer.text("auto_pad") != "VALID";
  return {.kind = kind,
          .kernel = read_pool_kernel(layer, x),
          .window = std::move(window),
          .round_up = round_up};
}

Term pool_channels_first(const ops::Pool& pool, Term x) {
  return channels_first(emit(pool, {channels_last(x)}));
}

Term lower_average_pool(Layer& layer) {
  ops::Pool pool = read_pool(layer, PoolKind::average);
  pool.count_padding = layer.flag("count_include_pad");
  if (pool.count_padding && pool.round_up && std::ranges::max(pool.window.dilations) > 1) {
    fail(ErrorCode::unsupported,
         "dilations with both ceil_mode and count_include_pad are not supported: ONNX's tests and "
         "ONNX Runtime divide by different counts");
  }
  return pool_channels_first(pool, layer.input(0));
}

/// What `same` or `same_before` padding puts before an axis, or else what is given.
Term pad_before(const ops::Pool& pool, std::size_t axis, Term input, Term outputs) {
  const ops::Window& window = pool.window;
  if (window.padding == ops::Padding::given)
    return input.builder().list({window.pads_before[axis]});
  const std::int64_t span = (pool.kernel[axis] - 1) * window.dilations[axis] + 1;
  const Term total = maximum((outputs - 1) * window.strides[axis] + span - input, 0);
  return (total + (window.padding == ops::Padding::same ? 0 : 1)) / 2;
}

/// Where in the flattened x each window's largest element is.
Term places_of_largest(const ops::Pool& pool, Term x, bool is_column_major) {
  Term taps = cast(channels_first(emit(ops::ArgPool{pool.kernel, pool.window, pool.round_up},
                                       {channels_last(x)})),
                   DataType::int64);
  Term place = (indices_along(taps, 0) * dimension(x, 1) + indices_along(taps, 1)) *
               product(dimensions(x, 2));
  for (std::int64_t axis = x.rank() - 1; axis >= 2; --axis) {
    const auto spatial = static_cast<std::size_t>(axis - 2);
    const Term index = indices_along(taps, axis) * pool.window.strides[spatial] +
                       modulo(taps, pool.kernel[spatial]) * pool.window.dilations[spatial] -
                       pad_before(pool, spatial, dimension(x, axis), dimension(taps, axis));
    place =
        place + index * product(is_column_major ? dimensions(x, 2, axis) : dimensions(x, axis + 1));
    taps = taps / pool.kernel[spatial];
  }
  return place;
}

Term lower_max_pool(Layer& layer) {
  const ops::Pool pool = read_pool(layer, PoolKind::max);
  const Term given = layer.input(0);
  const Term x = is_float(given.dtype()) ? given : cast(given, DataType::float32);
  const bool is_column_major = layer.flag("storage_order");
  if (layer.wants(1)) layer.set_output(1, places_of_largest(pool, x, is_column_major));
  return cast(pool_channels_first(pool, x), given.dtype());
}

Term magnitudes_to_power(Term x, std::int64_t power) {
  return binary(ops::Binary::Kind::power, unary(ops::Unary::Kind::abs, x), power);
}

Term root_of(Term x, std::int64_t power) {
  return binary(ops::Binary::Kind::power, x, 1 / static_cast<double>(power));
}

Term lower_lp_pool(Layer& layer) {
  ops::Pool pool = read_pool(layer, PoolKind::average);
  const std::int64_t power = layer.count("p", 2);
  const Term x = widened(layer.input(0));
  // A sum is an average times the number of taps that fall on the input.
  const Term mean = pool_channels_first(pool, magnitudes_to_power(x, power));
  Term taps = x.builder().scalar(DataType::int64, 1);
  for (std::int64_t axis = 2; axis < x.rank(); ++axis) {
    const auto spatial = static_cast<std::size_t>(axis - 2);
    const Term size = dimension(x, axis);
    const Term starts = iota(dimension(mean, axis)) * pool.window.strides[spatial] -
                        pad_before(pool, spatial, size, dimension(mean, axis));
    const Term places = unsqueeze(starts, {1}) + iota(x.builder().list({pool.kernel[spatial]})) *
                                                     pool.window.dilations[spatial];
    const Term inside = reduce(ops::Reduce::Kind::sum,
                               cast(at_most(0, places) & less(places, size), DataType::int64), {1});
    taps = taps * along_axis(inside, axis, x.rank());
  }
  return cast(root_of(mean * cast(taps, x.dtype()), power), layer.input(0).dtype());
}

template <ops::Reduce::Kind kind>
Term pool_globally(Term x) {
  return reduce(kind, x, axis_range(2, x.rank()), true);
}

template <ops::Reduce::Kind kind>
Term lower_global_pool(Layer& layer) {
  return pool_globally<kind>(layer.input(0));
}

Term lower_global_lp_pool(Layer& layer) {
  const std::int64_t power = layer.count("p", 2);
  // Relative to the largest, no power overflows.
  const Term x = unary(ops::Unary::Kind::abs, widened(layer.input(0)));
  const Term peak = pool_globally<ops::Reduce::Kind::max>(x);
  const Term unit = select(less(0, peak) & equal(peak - peak, 0), peak, 1);
  const Term sum = pool_globally<ops::Reduce::Kind::sum>(magnitudes_to_power(x / unit, power));
  return cast(root_of(sum, power) * unit, layer.input(0).dtype());
}

Term lower_max_unpool(Layer& layer) {
  const Term x = layer.input(0);
  const ops::Window window = read_window(layer, x);
  Builder& builder = layer.builder();
  const Term sizes = (dimensions(x, 2) - 1) * builder.list(window.strides) +
                     builder.list(read_pool_kernel(layer, x)) - builder.list(window.pads_before) -
                     builder.list(window.pads_after);
  const Term asked = layer.optional_input(2);
  if (asked) require_shape(asked, {x.rank()}, "output_shape");
  const Term shape = asked ? asked : list_of({dimensions(x, 0, 2), sizes});
  const Term zeros = filled(product(shape), x.dtype(), 0);
  return reshape(emit(ops::ScatterNd{}, {zeros, unsqueeze(layer.input(1), {-1}), x}), shape);
}

}  // namespace

std::span<const Row> pool_rows() {
  static constexpr Row kRows[] = {
      {"AveragePool", 1, lower_average_pool},
      {"GlobalAveragePool", 1, lower_global_pool<ops::Reduce::Kind::mean>},
      {"GlobalLpPool", 2, lower_global_lp_pool},
      {"GlobalMaxPool", 1, lower_global_pool<ops::Reduce::Kind::max>},
      {"LpPool", 2, lower_lp_pool},
      {"MaxPool", 1, lower_max_pool},
      {"MaxUnpool", 9, lower_max_unpool},
  };
  return kRows;
}

}  // namespace pinnace::onnx

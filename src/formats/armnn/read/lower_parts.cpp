// Layers that cut tensors apart, and join them.

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/concatenate.hpp"
#include "ops/reshape.hpp"
#include "ops/rules.hpp"
#include "ops/slice.hpp"

namespace pinnace::armnn_file {
namespace {

using Lists = flatbuffers::Vector<flatbuffers::Offset<schema::List>>;

/// How often a Concat's parts may be grouped within groups. It bounds the recursion.
constexpr int kMaxConcatDepth = 16;

Ints entry_of(Layer& layer, const Lists* lists, std::size_t index, std::string_view what) {
  require(index < size_of_list(lists), "it has {} {} for more parts", size_of_list(lists), what);
  return layer.file().integers(lists->Get(static_cast<flatbuffers::uoffset_t>(index))->values());
}

ValueId box_of(Layer& layer, ValueId x, const Ints& begins, const Ints& sizes) {
  const Shape shape = layer.shape(x);
  require(begins.size() == shape.rank() && sizes.size() == shape.rank(),
          "{} begins and {} sizes do not fit {}", begins.size(), sizes.size(), shape);
  ops::Slice slice;
  Ints firsts;
  Ints ends;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t end = begins[axis] + sizes[axis];
    require(shape[axis] == kUnknown || end <= shape[axis], "it reads up to {} along axis {} of {}",
            end, axis, shape);
    if (sizes[axis] == shape[axis]) continue;
    slice.axes.push_back(static_cast<std::int64_t>(axis));
    firsts.push_back(begins[axis]);
    ends.push_back(end);
  }
  return layer.add(slice, {x, layer.integers(firsts), layer.integers(ends)});
}

void lower_slice(Layer& layer) {
  const auto& options = layer.options<schema::Slice>();
  layer.output_stored(box_of(layer, layer.input(0), layer.file().integers(options.begin()),
                             layer.file().integers(options.size())));
}

void lower_splitter(Layer& layer) {
  const auto& options = layer.options<schema::Splitter>();
  const Lists* origins = present(options.origins(), "its origins").origins();
  const ValueId x = layer.input(0);
  for (std::size_t i = 0; i < size_of_list(origins); ++i) {
    layer.output(box_of(layer, x, entry_of(layer, origins, i, "origins"),
                        entry_of(layer, options.sizes(), i, "sizes")));
  }
}

/// TensorFlow's: each entry stands for an axis of the input, for a new one or for an ellipsis.
void lower_strided_slice(Layer& layer) {
  constexpr std::int64_t kFar = std::numeric_limits<std::int64_t>::max();
  const auto& options = layer.options<schema::StridedSlice>();
  const ValueId x = layer.input(0);
  const Ints begins = layer.file().integers(options.begin());
  const Ints ends = layer.file().integers(options.end());
  const Ints strides = layer.file().integers(options.stride());
  const auto count = std::ssize(begins);
  require(std::ssize(ends) == count && std::ssize(strides) == count && count < 32,
          "it has {} begins, {} ends and {} strides", count, ends.size(), strides.size());

  ops::Slice slice;
  Ints firsts;
  Ints lasts;
  Ints shrunk;
  Ints added;
  std::int64_t axis = 0;
  const auto has = [](std::int32_t mask, std::int64_t entry) { return (mask >> entry & 1) != 0; };
  for (std::int64_t entry = 0; entry < count; ++entry) {
    if (has(options.ellipsis_mask(), entry)) {
      auto next = static_cast<std::int64_t>(layer.shape(x).rank());
      for (auto later = entry + 1; later < count; ++later) {
        require(!has(options.ellipsis_mask(), later), "it has more than one ellipsis");
        if (!has(options.new_axis_mask(), later)) --next;
      }
      axis = std::max(axis, next);
    } else if (has(options.new_axis_mask(), entry)) {
      added.push_back(axis - std::ssize(shrunk) + std::ssize(added));
    } else {
      const bool is_shrunk = has(options.shrink_mask(), entry);
      const std::int64_t step = is_shrunk ? 1 : strides[entry];
      const std::int64_t first = !has(options.begin_mask(), entry) ? begins[entry]
                                 : step > 0                        ? 0
                                                                   : -1;
      std::int64_t last = !has(options.end_mask(), entry) ? ends[entry] : step > 0 ? kFar : -kFar;
      if (is_shrunk) {
        last = first == -1 ? kFar : first + 1;
        shrunk.push_back(axis);
      }
      slice.axes.push_back(axis++);
      slice.steps.push_back(step);
      firsts.push_back(first);
      lasts.push_back(last);
    }
  }
  ValueId y = layer.add(slice, {x, layer.integers(firsts), layer.integers(lasts)});
  if (!shrunk.empty()) y = layer.add(ops::Squeeze{shrunk}, {y});
  layer.output_stored(added.empty() ? y : layer.add(ops::Unsqueeze{added}, {y}));
}

void lower_stack(Layer& layer) {
  const std::int64_t axis = layer.options<schema::Stack>().axis();
  const TensorType type = layer.declared_output().type;
  std::vector<ValueId> parts(layer.input_count());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] = layer.add(ops::Unsqueeze{{axis}}, {layer.convert(layer.input(i), type)});
  }
  layer.output(layer.add(ops::Concatenate{axis}, std::move(parts)));
}

/// A tensor, and where it lies in a Concat's result.
struct Part {
  ValueId value;
  Shape origin;
};

/// Sorts `parts` along `axis`, and cuts them apart wherever none lies across.
std::vector<std::span<Part>> slabs_along(Layer& layer, std::span<Part> parts, std::size_t axis) {
  std::ranges::stable_sort(parts, {}, [&](const Part& part) { return part.origin[axis]; });
  std::vector<std::span<Part>> slabs;
  std::size_t first = 0;
  std::int64_t reach = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::int64_t start = parts[i].origin[axis];
    if (i > 0 && start >= reach) {
      slabs.push_back(parts.subspan(first, i - first));
      first = i;
    }
    reach = std::max(reach, start + std::max<std::int64_t>(layer.shape(parts[i].value)[axis], 1));
  }
  slabs.push_back(parts.subspan(first));
  return slabs;
}

/// Parts may lie side by side along several axes, as long as they fill a box.
Part join_parts(Layer& layer, std::span<Part> parts, int depth) {
  if (parts.size() == 1) return parts.front();
  for (std::size_t axis = 0; axis < parts.front().origin.rank() && depth < kMaxConcatDepth;
       ++axis) {
    const std::vector<std::span<Part>> slabs = slabs_along(layer, parts, axis);
    if (slabs.size() == 1) continue;
    std::vector<ValueId> values;
    Shape origin;
    Shape next;
    for (const std::span<Part> slab : slabs) {
      const Part joined = join_parts(layer, slab, depth + 1);
      if (values.empty()) origin = next = joined.origin;
      require(joined.origin == next, "a part lies at {}, where the one before it ends at {}",
              joined.origin, next);
      next[axis] += layer.shape(joined.value)[axis];
      values.push_back(joined.value);
    }
    return {layer.add(ops::Concatenate{static_cast<std::int64_t>(axis)}, values), origin};
  }
  fail(ErrorCode::unsupported, "its parts overlap, or do not lie in rows");
}

void lower_concat(Layer& layer) {
  const Lists* origins = layer.options<schema::Concat>().origins();
  const TensorType type = layer.declared_output().type;
  const std::size_t rank = entry_of(layer, origins, 0, "origins").size();
  std::vector<Part> parts;
  for (std::size_t i = 0; i < origins->size(); ++i) {
    const Shape origin(entry_of(layer, origins, i, "origins"));
    require(origin.rank() == rank, "its origins differ in their lengths");
    parts.push_back({layer.convert(layer.input_of_rank(i, rank), type), origin});
  }
  const Part whole = join_parts(layer, parts, 0);
  require(whole.origin == Shape(Ints(rank, 0)), "its parts begin at {}", whole.origin);
  layer.output(whole.value);
}

}  // namespace

Lowerings part_lowerings() {
  using enum schema::Layer;
  return {
      {Concat, lower_concat},     {Merger, lower_concat}, {Slice, lower_slice},
      {Splitter, lower_splitter}, {Stack, lower_stack},   {StridedSlice, lower_strided_slice},
  };
}

}  // namespace pinnace::armnn_file

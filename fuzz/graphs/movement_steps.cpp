#include <algorithm>
#include <numeric>
#include <utility>

#include "graphs/steps.hpp"

namespace pinnace::fuzz {
namespace {

Term rotated(Sketch& sketch, const Term& x, bool to_channels_last) {
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  if (x.rank() > 2) {
    std::rotate(order.begin() + 1, to_channels_last ? order.begin() + 2 : order.end() - 1,
                order.end());
  }
  return sketch.add("Transpose", {x}, {{"permutation", order}});
}

std::vector<Entry> sizes_of(Sketch& sketch, const Term& x) {
  std::vector<Entry> sizes;
  sizes.reserve(x.rank());
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    sizes.push_back(sketch.size_of_axis(x, axis));
  return sizes;
}

}  // namespace

Term transpose(Sketch& sketch, const Term& x) {
  if (sketch.coin()) return rotated(sketch, x, sketch.coin());
  Ints order = matrix_transposition(x);
  for (std::int64_t i = 0; i + 1 < x.rank(); ++i) {
    std::swap(order[i], order[sketch.integer(i, x.rank() - 1)]);
  }
  return sketch.add("Transpose", {x}, {{"permutation", order}});
}

/// As an importer leaves the nodes between two spatial operators of a channels-first format.
Term channels_first(Sketch& sketch, const Term& x) {
  Term y = rotated(sketch, x, /*to_channels_last=*/false);
  do {
    y = sketch.pick({with_operand, with_earlier, clamp, curve, concatenate, pad, slice, reduce,
                     normalize, squeeze, gather, select, convert, repeat})(sketch, y);
  } while (sketch.coin());
  return rotated(sketch, y, /*to_channels_last=*/true);
}

Term reshape(Sketch& sketch, const Term& x) {
  std::vector<Entry> sizes = sizes_of(sketch, x);
  const std::int64_t axis = sketch.integer(0, x.rank() - 1);
  const std::int64_t change = sketch.integer(0, 4);
  if (change <= 1 && axis + 1 < x.rank()) {
    sizes[axis] = sketch.product(sizes[axis], sizes[axis + 1]);
    sizes.erase(sizes.begin() + axis + 1);
  } else if (change == 2 && x.rank() > 0) {
    const std::int64_t part = std::gcd(x.size(axis), sketch.integer(2, 4));
    sizes[axis] = Entry::of(x.extents()[axis].is_known ? x.size(axis) / part : -1);
    sizes.insert(sizes.begin() + axis + sketch.integer(0, 1), Entry::of(part));
  } else if (change == 3 && axis + 1 < x.rank()) {
    std::swap(sizes[axis], sizes[axis + 1]);
  }
  const bool zero_copies = sketch.one_in(3);
  if (!sizes.empty() && zero_copies && sketch.coin()) sizes[0] = Entry::of(0);
  if (!sizes.empty() && sketch.one_in(3)) {
    sizes[sketch.integer(0, std::ssize(sizes) - 1)] = Entry::of(-1);
  }
  return sketch.add("Reshape", {x, sketch.list(sizes)}, {{"zero_copies", zero_copies}});
}

Term squeeze(Sketch& sketch, const Term& x) {
  Ints axes;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.size(axis) == 1 && sketch.coin()) axes.push_back(axis - (sketch.coin() ? x.rank() : 0));
  }
  if (!axes.empty()) return sketch.add("Squeeze", {x}, {{"axes", axes}});
  return sketch.add("Unsqueeze", {x}, {{"axes", Ints{sketch.integer(-x.rank() - 1, x.rank())}}});
}

Term slice(Sketch& sketch, const Term& x) {
  constexpr std::int64_t kToTheEnd = std::int64_t{1} << 40;
  Ints axes;
  Ints steps;
  std::vector<Entry> begins;
  std::vector<Entry> ends;
  do {
    const std::int64_t axis = axes.emplace_back(any_axis(sketch, x));
    const std::int64_t step = steps.emplace_back(sketch.pick({1, 1, 2, -1, 1, -2, 3}));
    const std::int64_t size = x.size(axis);
    begins.push_back(Entry::of(sketch.coin() ? sketch.integer(-size, size / 2)
                               : step > 0    ? 0
                                             : -1));
    ends.push_back(Entry::of(sketch.one_in(3) ? sketch.integer(-2, size) : kToTheEnd * step));
    if (x.rank() > 0 && sketch.one_in(8)) {
      ends.back() = sketch.size_of_axis(x, sketch.integer(0, x.rank() - 1));
    }
  } while (sketch.one_in(4));
  return sketch.add("Slice", {x, sketch.list(begins), sketch.list(ends)},
                    {{"axes", axes}, {"steps", steps}});
}

Term concatenate(Sketch& sketch, const Term& x) {
  const auto has_same_rows = [](const Term& a, const Term& b) {
    return a.rank() == b.rank() && a.rank() > 0 &&
           std::equal(a.shapes[0].begin(), a.shapes[0].end() - 1, b.shapes[0].begin());
  };
  const std::int64_t axis = any_axis(sketch, x);
  std::vector<Term> parts{x};
  for (std::int64_t more = sketch.pick({1, 1, 2, 0}); more > 0 && x.rank() > 0; --more) {
    Extents extents = x.extents();
    extents[(axis + x.rank()) % x.rank()] = Extent::of(sketch.pick({1, 2, 5, 0}));
    Term part = sketch.coin() ? sketch.operand(x, extents) : any_earlier(sketch, x, has_same_rows);
    if (part.type.quantization != x.type.quantization) {
      part = sketch.add("Quantize", {part}, {{"to", std::string(to_string(x.type.dtype))}},
                        x.type.quantization);
    }
    parts.insert(sketch.coin() ? parts.begin() : parts.end(), part);
  }
  return sketch.add("Concatenate", parts, {{"axis", axis}});
}

Term pad(Sketch& sketch, const Term& x) {
  enum class Place { spatial, after_channels, anywhere };
  const Place place = sketch.pick({Place::spatial, Place::after_channels, Place::anywhere});
  std::vector<double> pads(2 * x.rank());
  for (std::size_t i = 0; i < pads.size(); ++i) {
    const bool is_padded = place == Place::spatial          ? i >= 2 && i + 2 < pads.size()
                           : place == Place::after_channels ? i + 1 == pads.size()
                                                            : sketch.coin();
    if (is_padded) pads[i] = sketch.pick({1, 0, 2, 3});
  }
  const Term list = sketch.constant({DataType::int64, {x.rank(), 2}}, pads);
  if (sketch.one_in(6)) {
    return sketch.add("Pad", {x, list}, {{"mode", sketch.pick({"reflect", "symmetric"})}});
  }
  const Term value = sketch.one_in(3) ? sketch.number(x, sketch.pick({0.0, 0.5, -1.0})) : Term();
  return sketch.add("Pad", {x, list, value});
}

Term repeat(Sketch& sketch, const Term& x) {
  if (sketch.one_in(3)) {
    Ints copies(x.rank());
    for (std::int64_t& count : copies) count = sketch.pick({1, 2, 1, 3});
    return sketch.add("Tile", {x, sketch.list(copies)});
  }
  std::vector<Entry> sizes = sizes_of(sketch, x);
  if (sketch.one_in(4)) {
    const Term filled = sketch.add("BroadcastTo", {sketch.number(x, 0.5), sketch.list(sizes)});
    return sketch.rescale("Binary", {x, filled});
  }
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.size(axis) == 1 && sketch.coin()) sizes[axis] = Entry::of(sketch.integer(2, 3));
  }
  if (sketch.one_in(4)) sizes.insert(sizes.begin(), Entry::of(sketch.integer(1, 2)));
  return sketch.add("BroadcastTo", {x, sketch.list(sizes)});
}

Term gather(Sketch& sketch, const Term& x) {
  const std::int64_t axis = any_axis(sketch, x);
  if (x.rank() == 0) return x;
  // The type rule does not look at indices.
  const std::int64_t size = std::ranges::min(x.extents()[(axis + x.rank()) % x.rank()].sizes);
  const Shape shape = size == 0 ? Shape{0} : sketch.pick<Shape>({{3}, {}, {1}, {2, 2}});
  std::vector<double> indices(shape.element_count());
  for (double& index : indices) index = static_cast<double>(sketch.integer(-size, size - 1));
  return sketch.add("Gather", {x, sketch.constant({DataType::int32, shape}, indices)},
                    {{"axis", axis}, {"from_end", true}});
}

Term rearrange_image(Sketch& sketch, const Term& x) {
  if (sketch.coin()) {
    return sketch.add(sketch.pick({"DepthToSpace", "SpaceToDepth"}), {x},
                      {{"block", sketch.pick<std::int64_t>({2, 2, 1, 3})}});
  }
  const Term sizes = sketch.list(Ints{sketch.integer(1, 10), sketch.integer(1, 10)});
  return sketch.add("Resize", {x, sizes},
                    {{"mode", sketch.pick({"nearest", "linear"})},
                     {sketch.pick({"half_pixel_centers", "align_corners"}), sketch.coin()}});
}

}  // namespace pinnace::fuzz

// Windows, pools, resizes, and moves between the axes of an image.

#include "image.hpp"

#include <cmath>

namespace pinnace::nnapi {

Window::Window(const Layer& layer, std::size_t first, std::size_t own_count) {
  // The forms can have equally many inputs, but the implicit one has its layout here.
  const std::size_t telling = first + 4 + own_count;
  const bool is_explicit =
      telling < layer.input_count() && layer.declared(telling).code == OperandCode::int32;
  if (is_explicit) {
    const auto pad = [&](std::size_t side) { return layer.integer(first + side); };
    enum : std::size_t { left, right, top, bottom };
    attributes = {{"pads_before", {pad(top), pad(left)}},
                  {"pads_after", {pad(bottom), pad(right)}}};
  } else {
    enum : std::int64_t { same = 1, valid = 2 };
    const std::int64_t code = layer.integer(first);
    require(code == same || code == valid, code, " is no padding code");
    is_same = code == same;
    attributes.emplace_back("padding", is_same ? "same" : "given");
  }
  own = first + (is_explicit ? 6 : 3);
  activation = own + own_count;
  layout = activation + 1;
  strides = height_and_width(layer, own - 2);
  attributes.emplace_back("strides", strides);
  attributes.emplace_back("dilations",
                          Ints{layer.integer_or(layout + 2, 1), layer.integer_or(layout + 1, 1)});
}

namespace {

void lower_pool(Layer& layer, const char* kind) {
  Window window(layer, 1, 2);
  const ImageLayout layout(layer, window.layout);
  window.attributes.insert(window.attributes.end(),
                           {{"kind", kind},
                            {"kernel", Window::height_and_width(layer, window.own)},
                            {"rounding", "fixed_point"}});
  layout.output(
      layer.activate(layer.add("Pool", {layout.input()}, window.attributes), window.activation));
}

/// Input `index` is the new size, or a factor of the old one.
std::int64_t resized_length(const Layer& layer, std::size_t index, std::int64_t old_length) {
  if (layer.declared(index).code == OperandCode::int32) return layer.integer(index);
  // The product is a float, as on Android: 10 × 0.7 is then 7, and not just below.
  const float length =
      std::floor(static_cast<float>(old_length) * static_cast<float>(layer.real(index)));
  require(length >= 1 && length < 0x1p31F, "the scale ", layer.real(index), " gives no size");
  return static_cast<std::int64_t>(length);
}

void lower_resize(Layer& layer, const char* mode) {
  const ImageLayout layout(layer, 3);
  const Value image = layout.input();
  const Shape shape = layer.type(image).shape;
  require(!layer.flag(4) || !layer.flag(5), "corners cannot be aligned with half-pixel centers");
  const Value sizes =
      layer.list({resized_length(layer, 2, shape[1]), resized_length(layer, 1, shape[2])});
  layout.output(layer.add("Resize", {image, sizes},
                          {{"mode", mode},
                           {"align_corners", layer.flag(4)},
                           {"half_pixel_centers", layer.flag(5)},
                           {"rounding", "nearest_away"}}));
}

void lower_depth_move(Layer& layer, const char* op) {
  const ImageLayout layout(layer, 2);
  layout.output(layer.add(op, {layout.input()}, {{"block", layer.integer(1)}}));
}

void lower_batch_to_space(Layer& layer) {
  const ImageLayout layout(layer, 2);
  layout.output(layer.add("BatchToSpace", {layout.input()}, {{"blocks", layer.integers(1, {2})}}));
}

void lower_space_to_batch(Layer& layer) {
  const ImageLayout layout(layer, 3);
  const Ints spatial = layer.integers(2, {2, 2});
  const Ints pads{0, 0, spatial[0], spatial[1], spatial[2], spatial[3], 0, 0};
  const Value padded =
      layer.add("Pad", {layout.input(), layer.constant({DataType::int64, {4, 2}, pads.data()})});
  layout.output(layer.add("SpaceToBatch", {padded}, {{"blocks", layer.integers(1, {2})}}));
}

}  // namespace

OperationKinds image_kinds() {
  const Slots layout = kMayEnd + kFlag;
  const std::vector pool{kSame + explicit_window(2) + layout, kSame + implicit_window(2) + layout};
  const Slots resize_flags = layout + kMayEnd + kFlag + kMayEnd + kFlag;
  const std::vector resize{kSame + 2 * kInt + resize_flags, kSame + 2 * kReal + resize_flags};
  return {
      {1, "AVERAGE_POOL_2D", kReals, pool, kSame, with(lower_pool, "average")},
      {12, "L2_POOL_2D", kFloats, pool, kSame, with(lower_pool, "l2")},
      {17, "MAX_POOL_2D", kReals, pool, kSame, with(lower_pool, "max")},
      {23, "RESIZE_BILINEAR", kReals, resize, kSame, with(lower_resize, "linear")},
      {94, "RESIZE_NEAREST_NEIGHBOR", kReals, resize, kSame, with(lower_resize, "nearest")},
      {5,
       "DEPTH_TO_SPACE",
       kReals,
       {kSame + kInt + layout},
       kSame,
       with(lower_depth_move, "DepthToSpace")},
      {26,
       "SPACE_TO_DEPTH",
       kReals,
       {kSame + kInt + layout},
       kSame,
       with(lower_depth_move, "SpaceToDepth")},
      {29, "BATCH_TO_SPACE_ND", kReals, {kSame + kList + layout}, kSame, lower_batch_to_space},
      {33, "SPACE_TO_BATCH_ND", kReals, {kSame + 2 * kList + layout}, kSame, lower_space_to_batch},
  };
}

}  // namespace pinnace::nnapi

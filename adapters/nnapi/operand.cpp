#include "operand.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "failure.hpp"

namespace pinnace::nnapi {
namespace {

struct OperandRules {
  enum class Scale { none, optional, required };

  DataType dtype;
  bool is_scalar = false;
  Scale scale = Scale::none;
  std::int32_t least_zero_point = 0;
  std::int32_t most_zero_point = 0;
};

OperandRules rules_of(OperandCode code) {
  using enum OperandCode;
  using Scale = OperandRules::Scale;
  switch (code) {
    case float32: return {DataType::float32, true};
    case float16: return {DataType::float16, true};
    case int32: return {DataType::int32, true};
    case uint32:
    case model: return {DataType::uint32, true};
    case boolean: return {DataType::boolean, true};
    case tensor_float32: return {DataType::float32};
    case tensor_float16: return {DataType::float16};
    case tensor_bool8: return {DataType::boolean};
    case tensor_int32: return {DataType::int32, false, Scale::optional};
    case tensor_quant8_symm_per_channel: return {DataType::int8};
    case tensor_quant8_symm: return {DataType::int8, false, Scale::required};
    case tensor_quant16_symm: return {DataType::int16, false, Scale::required};
    case tensor_quant8_asymm: return {DataType::uint8, false, Scale::required, 0, 255};
    case tensor_quant8_asymm_signed: return {DataType::int8, false, Scale::required, -128, 127};
    case tensor_quant16_asymm: return {DataType::uint16, false, Scale::required, 0, 65535};
  }
  fail(Result::bad_data, static_cast<int>(code), " is no type of operand");
}

/// Over the dimensions that are known. NNAPI holds a size in 32 bits.
std::size_t checked_byte_size(DataType dtype, const Ints& dimensions) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::uint32_t>::max();
  std::uint64_t size = size_of(dtype);
  for (const std::int64_t dimension : dimensions) {
    if (dimension == kUnknown) continue;
    require(std::cmp_less_equal(dimension, kMost) && size * dimension <= kMost,
            "an operand takes 4 GiB or more");
    size *= dimension;
  }
  return static_cast<std::size_t>(size);
}

}  // namespace

Dimensions read_dimensions(std::span<const std::uint32_t> given) {
  if (given.empty()) return std::nullopt;
  Ints dimensions(given.begin(), given.end());
  std::ranges::replace(dimensions, 0, kUnknown);
  return dimensions;
}

OperandType OperandType::read(const ANeuralNetworksOperandType& given) {
  using Scale = OperandRules::Scale;
  OperandType type{OperandCode{given.code}, std::nullopt, given.scale, given.zero_point};
  const OperandRules rules = rules_of(type.code);
  const bool has_scale = std::isfinite(type.scale) && type.scale > 0;
  require(
      has_scale ? rules.scale != Scale::none : type.scale == 0 && rules.scale != Scale::required,
      "an operand of type ", given.code, " cannot have the scale ", type.scale);
  require(rules.least_zero_point <= type.zero_point && type.zero_point <= rules.most_zero_point,
          "an operand of type ", given.code, " cannot have the zero point ", type.zero_point);
  if (rules.is_scalar) type.dimensions.emplace();
  type.narrow(read_dimensions(array_at(given.dimensions, given.rank)));
  return type;
}

bool OperandType::is_scalar() const { return rules_of(code).is_scalar; }

bool OperandType::is_fully_specified() const {
  return dimensions && std::ranges::count(*dimensions, kUnknown) == 0;
}

DataType OperandType::dtype() const { return rules_of(code).dtype; }

std::size_t OperandType::byte_size() const {
  return checked_byte_size(dtype(), dimensions.value());
}

Shape OperandType::shape() const {
  require(is_fully_specified(), "the dimensions of an operand are not known");
  return Shape(*dimensions);
}

Quantization OperandType::quantization() const {
  if (rules_of(code).scale == OperandRules::Scale::required) return {{scale}, {zero_point}};
  const std::size_t channels = channel_scales.size();
  return {channel_scales, std::vector<std::int32_t>(channels), channels > 1 ? channel_axis : 0};
}

void OperandType::narrow(const Dimensions& other) {
  if (!other) return;
  Ints merged = dimensions.value_or(*other);
  require(merged.size() == other->size(), "an operand of rank ", merged.size(),
          " cannot have the rank ", other->size());
  for (std::size_t axis = 0; axis < merged.size(); ++axis) {
    const std::int64_t size = (*other)[axis];
    if (merged[axis] == kUnknown) merged[axis] = size;
    require(size == kUnknown || size == merged[axis], "dimension ", axis, " of an operand is ",
            merged[axis], ", and cannot be ", size);
  }
  checked_byte_size(dtype(), merged);
  dimensions = std::move(merged);
}

void OperandType::narrow(const OperandType& other) {
  require(code == other.code && scale == other.scale && zero_point == other.zero_point,
          "the type, scale or zero point is not that of the operand");
  narrow(other.dimensions);
}

std::vector<std::byte> as_zeros_and_ones(std::span<const std::byte> booleans) {
  std::vector<std::byte> bytes(booleans.begin(), booleans.end());
  for (std::byte& byte : bytes) byte = std::min(byte, std::byte{1});
  return bytes;
}

}  // namespace pinnace::nnapi

#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>
#include "pinnace/export.hpp"
namespace pinnace {
enum class DataType {
  float32,
  float16,
  int8,
  uint8,
  int16,
  int32,
  int64,
  boolean,
  bfloat16,
  float64,
  uint16,
  uint32,
  uint64,
  complex64,
};
PINNACE_API std::size_t size_of(DataType dtype) noexcept;
PINNACE_API std::string_view to_string(DataType dtype) noexcept;
template <class T>
constexpr DataType dtype_of() noexcept {
  if constexpr (std::is_same_v<T, float>)
    return DataType::float32;
  else if constexpr (std::is_same_v<T, std::int8_t>)
    return DataType::int8;
  else if constexpr (std::is_same_v<T, std::uint8_t>)
    return DataType::uint8;
  else if constexpr (std::is_same_v<T, std::int16_t>)
    return DataType::int16;
  else if constexpr (std::is_same_v<T, std::int32_t>)
    return DataType::int32;
  else if constexpr (std::is_same_v<T, std::int64_t>)
    return DataType::int64;
  else if constexpr (std::is_same_v<T, double>)
    return DataType::float64;
  else if constexpr (std::is_same_v<T, std::uint16_t>)
    return DataType::uint16;
  else if constexpr (std::is_same_v<T, std::uint32_t>)
    return DataType::uint32;
  else if constexpr (std::is_same_v<T, std::uint64_t>)
    return DataType::uint64;
  else {
    static_assert(std::is_same_v<T, bool>, "no DataType stores this type");
    return DataType::boolean;
  }
}
inline constexpr std::int64_t kUnknown = -1;
inline constexpr std::size_t kMaxRank = 8;
class PINNACE_API Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<std::int64_t> dimensions);
  explicit Shape(std::span<const std::int64_t> dimensions);
  std::size_t rank() const noexcept { return rank_; }
  std::int64_t operator[](std::size_t axis) const noexcept { return dimensions_[axis]; }
  std::int64_t& operator[](std::size_t axis) noexcept { return dimensions_[axis]; }
  std::int64_t back() const noexcept { return dimensions_[rank_ - 1]; }
  const std::int64_t* begin() const noexcept { return dimensions_.data(); }
  const std::int64_t* end() const noexcept { return dimensions_.data() + rank_; }
  void push_back(std::int64_t dimension);
  bool is_known() const noexcept;
  std::int64_t element_count() const;
  bool operator==(const Shape&) const = default;

 private:
  std::array<std::int64_t, kMaxRank> dimensions_{};
  std::size_t rank_ = 0;
};
PINNACE_API std::string to_string(const Shape& shape);
struct Quantization {
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  std::size_t axis = 0;
  bool empty() const noexcept { return scales.empty(); }
  bool is_per_axis() const noexcept { return scales.size() > 1; }
  bool operator==(const Quantization&) const = default;
};
struct TensorType {
  DataType dtype = DataType::float32;
  Shape shape;
  Quantization quantization;
  bool operator==(const TensorType&) const = default;
};
PINNACE_API std::string to_string(const TensorType& type);
}  // namespace pinnace

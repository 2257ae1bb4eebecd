#include "elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "text.hpp"

namespace pinnace::cli {
namespace {

/// IEEE binary16: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
struct Half {
  explicit Half(double value) {
    // 65536 comes out as infinity, and half as much again as NaN.
    const double magnitude = std::isnan(value) ? 98304.0 : std::min(std::abs(value), 65536.0);
    const int exponent = std::max(std::ilogb(magnitude), -14);
    // The leading 1 of a normal number carries into the exponent's field.
    const auto significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    bits = static_cast<std::uint16_t>((value < 0 ? 0x8000 : 0) + ((exponent + 14) << 10) +
                                      significand);
  }

  explicit operator double() const {
    const int exponent = (bits >> 10) & 0x1F;
    const int fraction = bits & 0x3FF;
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    if (exponent == 0x1F) return fraction == 0 ? sign * HUGE_VAL : std::nan("");
    return sign * std::ldexp(exponent == 0 ? 2 * fraction : 0x400 + fraction, exponent - 25);
  }

  std::uint16_t bits;
};

/// The upper half of a float32.
struct BrainHalf {
  explicit BrainHalf(double value) {
    const auto wide = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    bits = static_cast<std::uint16_t>((wide + 0x7FFFU + ((wide >> 16U) & 1U)) >> 16U);
  }

  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

  std::uint16_t bits;
};

/// As a plain number it is its magnitude.
struct Complex {
  explicit Complex(double value) : real(static_cast<float>(value)) {}
  explicit operator double() const { return std::hypot(real, imaginary); }

  float real;
  float imaginary = 0;
};

/// Calls `work` with the C++ type that stores `dtype`.
template <class Work>
void with_storage_type(DataType dtype, const Work& work) {
  switch (dtype) {
    case DataType::float32: return work(std::type_identity<float>{});
    case DataType::float16: return work(std::type_identity<Half>{});
    case DataType::int8: return work(std::type_identity<std::int8_t>{});
    case DataType::uint8: return work(std::type_identity<std::uint8_t>{});
    case DataType::int16: return work(std::type_identity<std::int16_t>{});
    case DataType::int32: return work(std::type_identity<std::int32_t>{});
    case DataType::int64: return work(std::type_identity<std::int64_t>{});
    case DataType::boolean: return work(std::type_identity<bool>{});
    case DataType::bfloat16: return work(std::type_identity<BrainHalf>{});
    case DataType::float64: return work(std::type_identity<double>{});
    case DataType::uint16: return work(std::type_identity<std::uint16_t>{});
    case DataType::uint32: return work(std::type_identity<std::uint32_t>{});
    case DataType::uint64: return work(std::type_identity<std::uint64_t>{});
    case DataType::complex64: return work(std::type_identity<Complex>{});
  }
}

template <class T>
T nearest(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(std::round(std::max(value, static_cast<double>(Limits::min()))));
  } else {
    return static_cast<T>(value);
  }
}

/// The element that `word` spells, unless `T` has none: nothing is clamped, and only a
/// floating-point type rounds.
template <class T>
std::optional<T> parse_element(std::string_view word) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    if (const auto exact = parse_number<T>(word)) return exact;  // A double might round it.
  }
  const std::optional<double> value = parse_real(word);
  if (!value) return std::nullopt;
  if constexpr (std::is_integral_v<T>) {
    const bool is_exact = std::abs(*value) < 0x1p53;
    if (is_exact && static_cast<double>(nearest<T>(*value)) == *value) return nearest<T>(*value);
    return std::nullopt;
  } else {
    const auto element = static_cast<T>(*value);
    if (std::isfinite(*value) && !std::isfinite(static_cast<double>(element))) return std::nullopt;
    return element;
  }
}

/// The quantization of each element of a tensor, by its row-major position.
class Scaling {
 public:
  Scaling(const Shape& shape, const Quantization& quantization)
      : quantization_(quantization.empty() ? Quantization{{1}, {0}} : quantization) {
    for (std::size_t axis = quantization.axis + 1; axis < shape.rank(); ++axis) {
      stride_ *= shape[axis];
    }
  }

  double real(double stored, std::size_t position) const {
    const std::size_t i = channel(position);
    return quantization_.scales[i] * (stored - quantization_.zero_points[i]);
  }

  double stored(double real, std::size_t position) const {
    const std::size_t i = channel(position);
    return real / quantization_.scales[i] + quantization_.zero_points[i];
  }

 private:
  std::size_t channel(std::size_t position) const {
    return position / stride_ % quantization_.scales.size();
  }

  Quantization quantization_;
  std::size_t stride_ = 1;
};

}  // namespace

std::vector<double> real_values(const Tensor& tensor, const Quantization& quantization) {
  const Scaling scaling(tensor.shape(), quantization);
  std::vector<double> reals(tensor.shape().element_count());
  with_storage_type(tensor.dtype(), [&]<class T>(std::type_identity<T>) {
    const auto* stored = reinterpret_cast<const T*>(tensor.bytes().data());
    for (std::size_t i = 0; i < reals.size(); ++i) {
      reals[i] = scaling.real(static_cast<double>(stored[i]), i);
    }
  });
  return reals;
}

Tensor nearest_tensor(const TensorType& type, const std::vector<double>& reals) {
  const Scaling scaling(type.shape, type.quantization);
  Tensor tensor(type.dtype, type.shape);
  with_storage_type(type.dtype, [&]<class T>(std::type_identity<T>) {
    auto* stored = reinterpret_cast<T*>(tensor.bytes().data());
    for (std::size_t i = 0; i < reals.size(); ++i) {
      stored[i] = nearest<T>(scaling.stored(reals[i], i));
    }
  });
  return tensor;
}

std::optional<double> parse_real(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  return parse_number<double>(word);
}

Tensor parse_elements(DataType dtype, const Shape& shape, const std::vector<std::string>& words) {
  if (dtype == DataType::complex64) fail("text cannot hold complex numbers; use a .npy file");
  Tensor tensor(dtype, shape);
  with_storage_type(dtype, [&]<class T>(std::type_identity<T>) {
    auto* stored = reinterpret_cast<T*>(tensor.bytes().data());
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::optional<T> element = parse_element<T>(words[i]);
      if (!element) {
        fail("number {}, '{:.40}', is not one that {} holds", i + 1, words[i], to_string(dtype));
      }
      stored[i] = *element;
    }
  });
  return tensor;
}

}  // namespace pinnace::cli

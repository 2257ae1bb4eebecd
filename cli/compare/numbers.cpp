#include "numbers.hpp"

#include <algorithm>
#include <cmath>

#include "elements.hpp"

namespace pinnace::cli::compare {

bool holds_floats(DataType dtype) {
  using enum DataType;
  return dtype == float32 || dtype == float16 || dtype == bfloat16 || dtype == float64 ||
         dtype == complex64;
}

bool is_real(const TensorType& type) {
  return holds_floats(type.dtype) || !type.quantization.empty();
}

Numbers numbers_of(const Tensor& tensor, const Quantization& quantization) {
  if (tensor.dtype() != DataType::float32 && tensor.dtype() != DataType::complex64) {
    return real_values(tensor, quantization);
  }
  const auto* first = reinterpret_cast<const float*>(tensor.bytes().data());
  const std::size_t count = tensor.bytes().size() / sizeof(float);
  return {first, first + count};
}

Tensor with_numbers(const Tensor& original, Numbers numbers) {
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (std::isfinite(numbers[i])) continue;
    kept.push_back(i);
    numbers[i] = 0;
  }
  const DataType part =
      original.dtype() == DataType::complex64 ? DataType::float32 : original.dtype();
  Tensor flat = nearest_tensor({part, {std::ssize(numbers)}}, numbers);
  const std::size_t size = size_of(part);
  for (const std::size_t i : kept) {
    std::copy_n(&original.bytes()[i * size], size, &flat.bytes()[i * size]);
  }
  return Tensor(TensorView{original.dtype(), original.shape(), flat.bytes().data()});
}

double largest_finite(std::span<const double> numbers) {
  double largest = 0;
  for (const double number : numbers) {
    if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
  }
  return largest;
}

Distance distance(const Tensor& got, const Tensor& expected, const Quantization& quantization) {
  if (got.shape() != expected.shape()) return {.error = HUGE_VAL};
  const Numbers ours = numbers_of(got, quantization);
  const Numbers theirs = numbers_of(expected, quantization);
  Distance squares;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (std::isfinite(theirs[i])) squares.size += theirs[i] * theirs[i];
    if (ours[i] == theirs[i] || (std::isnan(ours[i]) && std::isnan(theirs[i]))) continue;
    const double error = ours[i] - theirs[i];
    squares.error += std::isnan(error) ? HUGE_VAL : error * error;
  }
  const double count = std::max(1.0, static_cast<double>(ours.size()));
  return {std::sqrt(squares.error / count), std::sqrt(squares.size / count)};
}

}  // namespace pinnace::cli::compare

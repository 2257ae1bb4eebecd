#pragma once

// Tensors of any type as plain numbers, and how far apart two of them are.

#include <span>
#include <vector>

#include "pinnace/tensor.hpp"

namespace pinnace::cli::compare {

/// One for each element, but two for a complex one.
using Numbers = std::vector<double>;

/// Floating point, or complex.
bool holds_floats(DataType dtype);

/// Whether its elements approximate real numbers, as floats and quantized integers do.
bool is_real(const TensorType& type);

/// With no quantization, the numbers as they are stored.
Numbers numbers_of(const Tensor& tensor, const Quantization& quantization = {});

/// A tensor like `original` that stores the nearest it can to `numbers`. In place of one that is
/// not finite, it keeps the original's.
Tensor with_numbers(const Tensor& original, Numbers numbers);

/// The largest magnitude among those that are finite.
double largest_finite(std::span<const double> numbers);

/// Roots of mean squares, in real values.
struct Distance {
  double error = 0;  ///< Infinite if the shapes differ, or numbers that are not finite do.
  double size = 0;   ///< Of the expected numbers that are finite.

  double relative() const { return error == 0 ? 0 : error / size; }
};

Distance distance(const Tensor& got, const Tensor& expected, const Quantization& quantization);

}  // namespace pinnace::cli::compare

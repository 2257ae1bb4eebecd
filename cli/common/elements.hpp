#pragma once

// Between tensors of any type and plain numbers.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// What the elements of `tensor` stand for.
std::vector<double> real_values(const Tensor& tensor, const Quantization& quantization);

/// The tensor of `type` that is nearest to `reals`, which must be finite and as many as it holds.
Tensor nearest_tensor(const TensorType& type, const std::vector<double>& reals);

/// The number that `word` spells, which may be "nan" or "inf".
std::optional<double> parse_real(std::string_view word);

/// The tensor that stores the numbers in `words`, which must be as many as it holds. It refuses a
/// number that is out of range, and a fraction for an integer.
Tensor parse_elements(DataType dtype, const Shape& shape, const std::vector<std::string>& words);

}  // namespace pinnace::cli

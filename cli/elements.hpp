#pragma once

// Between tensors of any type and plain numbers.

#include <vector>

#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// What the elements of `tensor` stand for.
std::vector<double> real_values(const Tensor& tensor, const Quantization& quantization);

/// The tensor of `type` that is nearest to `reals`, which must be finite and as many as it holds.
Tensor nearest_tensor(const TensorType& type, const std::vector<double>& reals);

}  // namespace pinnace::cli

#pragma once

// NumPy's .npy format, versions 1 to 3, as `numpy.lib.format` documents it.

#include <string>
#include <string_view>

#include "pinnace/tensor.hpp"

namespace pinnace::cli {

bool is_npy(std::string_view bytes);

/// The array in row-major order and this machine's byte order. It must be of the type `expected`,
/// in which an unknown dimension matches any size.
Tensor parse_npy(std::string_view bytes, const TensorType& expected);

/// The file for a tensor.
std::string npy_bytes(const Tensor& tensor);

}  // namespace pinnace::cli

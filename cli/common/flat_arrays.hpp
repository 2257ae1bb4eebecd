#pragma once

// Arrays in files that give neither type nor shape: numbers as text, and bare bytes. The input
// supplies both, and the count of elements sets one dimension that it leaves unknown.

#include <string_view>

#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// Whether there is no control character but white space.
bool is_text(std::string_view bytes);

/// Each number is an element as it is stored, whatever the quantization.
Tensor parse_text_array(std::string_view text, const TensorType& expected);

/// Little-endian elements in row-major order. Since text is often given the same kind of name,
/// it is read as such where only that fits.
Tensor parse_raw_array(std::string_view bytes, const TensorType& expected);

}  // namespace pinnace::cli

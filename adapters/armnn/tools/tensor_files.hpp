#pragma once

// Tensors as ExecuteNetwork reads, prints and writes them.

#include <string>

#include "loaded_network.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace::armnn_tools {

/// With `quantizes`, the file of a quantized input holds real numbers.
Tensor read_input(const std::string& path, const Port& port, bool quantizes);

/// As float32, if the port is quantized.
Tensor dequantized(const Tensor& tensor, const Port& port);

/// "name: 0.500000 1.000000 ", and the end of the line.
std::string output_line(const Tensor& tensor, const Port& port);

/// Writes "name, Float32 : 0.5 1 ", or with `is_bare` only the numbers, or a .npy file if the path
/// ends so.
void write_output(const std::string& path, const Tensor& tensor, const Port& port, bool is_bare);

/// Reads any of those, or the "name: 0.5 1 " of older releases, as a tensor of the type of `like`.
Tensor read_output(const std::string& path, const Tensor& like, const Port& port);

}  // namespace pinnace::armnn_tools

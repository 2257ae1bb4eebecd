#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// All the bytes of a file or a pipe. It refuses more than `limit_mib` mebibytes.
std::string read_file(const std::string& path, std::size_t limit_mib);

/// Makes output_0.npy, output_1.npy, ... in `directory` hold `outputs`, and removes those of an
/// earlier run that have higher numbers. If any cannot be written, the old ones stay as they were.
void write_outputs(const std::string& directory, const std::vector<Tensor>& outputs);

}  // namespace pinnace::cli

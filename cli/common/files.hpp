#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// All the bytes of a file or a pipe. It refuses more than `limit_mib` mebibytes.
std::string read_file(const std::string& path, std::size_t limit_mib);

/// The lines of UTF-8 text, trimmed, up to the last that is not blank. Any line ending and a
/// byte-order mark are fine.
std::vector<std::string> split_lines(std::string_view text);

/// Those of a file. A failure names it.
std::vector<std::string> read_lines(const std::string& path);

/// A failure names the file, and leaves an old one as it was. A pipe or a device is written in
/// place.
void write_file(const std::string& path, std::string_view bytes);

/// Makes output_0.npy, output_1.npy, ... in `directory` hold `outputs`, and removes those of an
/// earlier run that have higher numbers. If any cannot be written, the old ones stay as they were.
void write_outputs(const std::string& directory, const std::vector<Tensor>& outputs);

}  // namespace pinnace::cli

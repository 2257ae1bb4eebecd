#pragma once

#include <array>
#include <filesystem>
#include <string_view>

namespace pinnace::test {

inline constexpr std::array kModelFormats{"tflite", "onnx", "armnn", "pinnace"};

/// Writes "dense.FORMAT" in `folder`, and returns its path. The model takes [[a, b]] and gives
/// [[a + 2b + 10, 3a + 4b + 20, 5a + 6b + 30]].
std::filesystem::path write_dense_file(const std::filesystem::path& folder,
                                       std::string_view format);

}  // namespace pinnace::test

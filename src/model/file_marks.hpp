#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace pinnace {

enum class ModelFormat { tflite, onnx, armnn, pinnace };

/// The format that a file's first bytes show, even if this build leaves it out. If they are no
/// model's, the error says what they are, where that is evident.
ModelFormat format_of(std::span<const std::byte> file, const std::filesystem::path& path);

}  // namespace pinnace

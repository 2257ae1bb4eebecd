#pragma once

#include <cstddef>
#include <string>
#include <variant>

#include "photo_input.hpp"

namespace pinnace::cli {

inline constexpr std::size_t kInputLimitMib = 2048;

using InputFile = std::variant<Tensor, Photo>;

/// Reads a photo, or an array of the type `expected`. A failure is the fault of the file.
InputFile read_input_file(const std::string& path, const TensorType& expected,
                          std::int64_t most_pixels = Photo::kUsualLimit);

/// The array as it is, or the photo preprocessed. A failure is the fault of the model or the flags.
Tensor to_input(const InputFile& file, const TensorInfo& input, const Preprocessing& preprocessing);

/// Fails if `preprocessing` asks for anything, so that a flag is never ignored.
void refuse_without_photos(const Preprocessing& preprocessing);

}  // namespace pinnace::cli

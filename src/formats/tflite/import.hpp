#pragma once

#include <cstddef>
#include <span>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::tflite {

/// Whether `file` starts as a TFLite model does.
bool has_identifier(std::span<const std::byte> file);

/// Reads an untrusted `.tflite` file. Constants share `bytes` wherever they are stored dense.
Module import_module(const Bytes& bytes);

}  // namespace pinnace::tflite

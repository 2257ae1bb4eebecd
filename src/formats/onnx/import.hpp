#pragma once

#include <filesystem>
#include <span>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::onnx {

/// `path` is where external data is looked for. It is empty for a model that came from memory.
Module import_module(const Bytes& file, const std::filesystem::path& path);

}  // namespace pinnace::onnx

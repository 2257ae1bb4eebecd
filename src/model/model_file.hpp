#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace {

/// Imports a model in the format that its bytes show. If they are no model, the error says what
/// they are, where that is evident.
Module import_model_file(const Bytes& file, const std::filesystem::path& path = {});

/// Writes a valid module in the format that the path's extension names.
void write_model_file(const Module& module, const std::filesystem::path& path);

/// A valid module as the bytes of a file.
std::vector<std::byte> model_file_bytes(const Module& module, FileFormat format);

}  // namespace pinnace

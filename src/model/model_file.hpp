#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace {

/// Imports a model in the format that its bytes show.
Module import_model_file(const Bytes& file, const std::filesystem::path& path = {});

/// Whether an importer turns the custom operator of this name into operators of our own.
bool is_lowered_on_import(std::string_view custom_operator);

/// Writes a valid module in the format that the path's extension names.
void write_model_file(const Module& module, const std::filesystem::path& path);

/// A valid module as the bytes of a file.
std::vector<std::byte> model_file_bytes(const Module& module, FileFormat format);

}  // namespace pinnace

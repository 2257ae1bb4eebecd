#pragma once

#include <cstddef>
#include <span>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::armnn_file {

/// Whether `file` begins as an `.armnn` file does. Arm NN gives its files no mark.
bool looks_like_model(std::span<const std::byte> file);

/// The model in an `.armnn` file of any version. Its constants point into `bytes`.
Module import_module(const Bytes& bytes);

}  // namespace pinnace::armnn_file

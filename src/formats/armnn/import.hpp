#pragma once

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::armnn_file {

/// The model in an `.armnn` file of any version. Its constants point into `bytes`.
Module import_module(const Bytes& bytes);

}  // namespace pinnace::armnn_file

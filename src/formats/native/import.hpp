#pragma once

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::native {

/// Reads an untrusted `.pinnace` file into a module that has yet to be validated. Constants share
/// the file's bytes.
Module import_module(const Bytes& file);

}  // namespace pinnace::native

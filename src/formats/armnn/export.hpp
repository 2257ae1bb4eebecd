#pragma once

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::armnn_file {

enum class Form {
  oldest,  ///< It uses nothing newer than release 20.08 unless the model needs it.
  newest,  ///< As the last releases write it, with one layer for a node wherever one will do.
};

/// The bytes of an `.armnn` file for a valid entry point, at its default input shapes. If the
/// format cannot hold it, the error names all the operators that are in the way.
Bytes export_entry_point(const EntryPoint& entry, Form form);

}  // namespace pinnace::armnn_file

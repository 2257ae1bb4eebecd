#pragma once

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace {

/// Imports a model in the format that its bytes show. If they are no model, the error says what
/// they are, where that is evident.
Module import_model_file(const Bytes& file);

}  // namespace pinnace

#pragma once

#include "formats/tflite/file.hpp"

namespace pinnace::tflite {

/// Fails with `unsupported` if `op` sets an option that is newer than our schema. That is how a
/// later version of an operator changes its meaning.
void refuse_newer_options(File& file, const schema::Operator& op);

}  // namespace pinnace::tflite

#pragma once

#include <span>

#include "formats/tflite/file.hpp"
#include "pinnace/types.hpp"

namespace pinnace::tflite {

/// The dense form of a sparse tensor whose stored elements are `stored`. The others are zero bytes.
Bytes expand_sparse(File& file, const schema::SparsityParameters& sparsity, const TensorType& type,
                    std::span<const std::byte> stored);

}  // namespace pinnace::tflite

#pragma once

#include "armnn/Tensor.hpp"
#include "pinnace/types.hpp"

namespace armnn::adapter {

/// A default shape, of no dimensions, has none.
bool has_rank(const TensorShape& shape);

/// Whether its rank and all its dimensions are given.
bool is_specified(const TensorShape& shape);

/// Such as "Float32[1,3]".
std::string describe(const TensorInfo& info);

pinnace::DataType to_pinnace(DataType type);
pinnace::Shape to_pinnace(const TensorShape& shape);

/// These throw InvalidArgumentException for what Arm NN cannot describe.
TensorShape to_armnn(const pinnace::Shape& shape);
TensorInfo to_armnn(const pinnace::TensorType& type);

}  // namespace armnn::adapter

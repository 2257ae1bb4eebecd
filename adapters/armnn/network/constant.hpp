#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "armnn/Tensor.hpp"

namespace armnn::adapter {

/// A tensor that a layer owns.
struct Constant {
  TensorInfo info;
  std::vector<std::byte> bytes;

  static std::shared_ptr<const Constant> copy_of(const ConstTensor& tensor);

  ConstTensor view() const { return {info, bytes.data()}; }
};

/// Depthwise weights of [multiplier, channels, height, width] as [1, height, width, outputs].
std::shared_ptr<const Constant> with_outputs_last(const Constant& weights);

}  // namespace armnn::adapter

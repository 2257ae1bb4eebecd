#pragma once

#include <string>

#include "armnn/backends/ILayerSupport.hpp"

namespace armnn {

/// It accepts the layers that only move tensors between backends.
class LayerSupportBase : public ILayerSupport {
 public:
  bool IsMemCopySupported(const TensorInfo& /*input*/, const TensorInfo& /*output*/,
                          Optional<std::string&> /*reason*/ = EmptyOptional()) const override {
    return true;
  }
  bool IsMemImportSupported(const TensorInfo& /*input*/, const TensorInfo& /*output*/,
                            Optional<std::string&> /*reason*/ = EmptyOptional()) const override {
    return true;
  }
};

}  // namespace armnn

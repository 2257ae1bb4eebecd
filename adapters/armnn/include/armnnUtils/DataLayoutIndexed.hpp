#pragma once

#include "armnn/Tensor.hpp"
#include "armnn/utility/Assert.hpp"

namespace armnnUtils {

/// Which axis is which in a layout.
class DataLayoutIndexed {
 public:
  DataLayoutIndexed(armnn::DataLayout layout) : layout_(layout) {}

  armnn::DataLayout GetDataLayout() const { return layout_; }
  unsigned int GetChannelsIndex() const { return HasChannelsFirst() ? 1 : GetWidthIndex() + 1; }
  unsigned int GetDepthIndex() const { return HasChannelsFirst() ? 2 : 1; }
  unsigned int GetHeightIndex() const { return GetDepthIndex() + (HasDepth() ? 1 : 0); }
  unsigned int GetWidthIndex() const { return GetHeightIndex() + 1; }

  /// Of an element, in a tensor of four dimensions.
  unsigned int GetIndex(const armnn::TensorShape& shape, unsigned int batch, unsigned int channel,
                        unsigned int row, unsigned int column) const {
    if (HasChannelsFirst())
      return ((batch * shape[1] + channel) * shape[2] + row) * shape[3] + column;
    return ((batch * shape[1] + row) * shape[2] + column) * shape[3] + channel;
  }

  friend bool operator==(const DataLayoutIndexed& a, const DataLayoutIndexed& b) {
    return a.layout_ == b.layout_;
  }

 private:
  bool HasChannelsFirst() const {
    return layout_ == armnn::DataLayout::NCHW || layout_ == armnn::DataLayout::NCDHW;
  }
  bool HasDepth() const {
    return layout_ == armnn::DataLayout::NDHWC || layout_ == armnn::DataLayout::NCDHW;
  }

  armnn::DataLayout layout_;
};

}  // namespace armnnUtils

#include "network/constant.hpp"

#include <cstring>

#include "basics/conversions.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {

std::shared_ptr<const Constant> Constant::copy_of(const ConstTensor& tensor) {
  if (!is_specified(tensor.GetShape()))
    fail("a constant's shape must be specified, and ", tensor.GetShape(), " is not");
  const auto* first = static_cast<const std::byte*>(tensor.GetMemoryArea());
  if (!first && tensor.GetNumBytes() > 0)
    fail("a constant of ", describe(tensor.GetInfo()), " has no memory");
  Constant copy{tensor.GetInfo(), {first, first + tensor.GetNumBytes()}};
  copy.info.SetConstant();
  return std::make_shared<const Constant>(std::move(copy));
}

std::shared_ptr<const Constant> with_outputs_last(const Constant& weights) {
  const TensorShape& shape = weights.info.GetShape();
  if (shape.GetNumDimensions() != 4) fail("depthwise weights have 4 dimensions, unlike ", shape);
  const unsigned multiplier = shape[0], channels = shape[1], outputs = multiplier * channels;
  const std::size_t taps = std::size_t{shape[2]} * shape[3],
                    size = GetDataTypeSize(weights.info.GetDataType());

  Constant moved = weights;
  moved.info.SetShape({1, shape[2], shape[3], outputs});
  // Both layouts list their scales by output.
  if (moved.info.HasPerAxisQuantization()) moved.info.SetQuantizationDim(3);
  for (std::size_t from = 0; from < weights.bytes.size() / size; ++from) {
    const std::size_t tap = from % taps, channel = from / taps % channels,
                      copy = from / taps / channels;
    const std::size_t to = tap * outputs + channel * multiplier + copy;
    std::memcpy(&moved.bytes[to * size], &weights.bytes[from * size], size);
  }
  return std::make_shared<const Constant>(std::move(moved));
}

}  // namespace armnn::adapter

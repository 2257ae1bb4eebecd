#include "armnn/Types.hpp"

#include <algorithm>
#include <iterator>

#include "armnn/TypesUtils.hpp"
#include "armnn/Utils.hpp"
#include "armnn/Version.hpp"
#include "basics/errors.hpp"

namespace armnn {

const char* GetLayerTypeAsCString(LayerType type) {
#define X(name) #name,
  static constexpr const char* kNames[] = {LIST_OF_LAYER_TYPE};
#undef X
  const auto index = static_cast<std::size_t>(type);
  return index < std::size(kNames) ? kNames[index] : "Unknown";
}

PermutationVector::PermutationVector(const ValueType* axes, SizeType size) : size_(size) {
  if (size > MaxNumOfTensorDimensions)
    adapter::fail("a permutation has at most ", MaxNumOfTensorDimensions, " axes, not ", size);
  if (size > 0 && !axes) adapter::fail("a permutation's axes are null");
  std::copy_n(axes, size, axes_.begin());
  for (ValueType axis = 0; axis < size; ++axis) {
    if (std::find(begin(), end(), axis) == end())
      adapter::fail("a permutation of ", size, " axes lacks axis ", axis);
  }
}

PermutationVector::ValueType PermutationVector::operator[](SizeType index) const {
  if (index >= size_) adapter::fail("a permutation of ", size_, " axes has no index ", index);
  return axes_[index];
}

bool PermutationVector::IsInverse(const PermutationVector& other) const {
  if (size_ != other.size_) return false;
  for (SizeType axis = 0; axis < size_; ++axis) {
    if (axes_[other[axis]] != axis) return false;
  }
  return true;
}

std::ostream& operator<<(std::ostream& stream, Status status) {
  return stream << GetStatusAsCString(status);
}

std::string GetVersion() { return ARMNN_VERSION; }

bool NeonDetected() {
#ifdef __ARM_NEON
  return true;
#else
  return false;
#endif
}

}  // namespace armnn

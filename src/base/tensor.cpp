#include "pinnace/tensor.hpp"

#include <algorithm>

#include "base/allowance.hpp"
#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace {

Tensor::Tensor(DataType dtype, const Shape& shape)
    : dtype_(dtype),
      shape_(shape),
      size_(byte_size(dtype, shape)),
      storage_(at_api_boundary([this] {
        const AllowanceScope callers_own;  // Results that a caller keeps must not stop later runs.
        return allocate(size_);
      })) {
  std::fill_n(storage_.get(), size_, std::byte{0});
}

Tensor::Tensor(const TensorView& view) : Tensor(view.dtype, view.shape) {
  if (view.data == nullptr && size_ != 0) {
    fail(ErrorCode::invalid_argument, "the data of a {}{} tensor is null", dtype_, shape_);
  }
  std::copy_n(static_cast<const std::byte*>(view.data), size_, storage_.get());
}

void Tensor::check_dtype(DataType asked) const {
  if (asked != dtype_) {
    fail(ErrorCode::invalid_argument, "the tensor holds {}, not {}", dtype_, asked);
  }
}

void Tensor::check_count(std::size_t given) const {
  if (given != size_ / size_of(dtype_)) {
    fail(ErrorCode::invalid_argument, "the shape {} holds {} elements, but {} were given", shape_,
         shape_.element_count(), given);
  }
}

}  // namespace pinnace

#include "armnn/Descriptors.hpp"

#include <algorithm>

#include "armnn/Logging.hpp"
#include "basics/errors.hpp"

namespace armnn {

const std::uint32_t* OriginsDescriptor::GetViewOrigin(std::uint32_t view) const {
  if (view >= GetNumViews()) adapter::fail("there is no view ", view, " among ", GetNumViews());
  return origins_[view].data();
}

Status OriginsDescriptor::SetViewOriginCoord(std::uint32_t view, std::uint32_t axis,
                                             std::uint32_t value) {
  if (view >= GetNumViews() || axis >= rank_) {
    ARMNN_LOG(error) << GetNumViews() << " views of rank " << rank_ << " have no view " << view
                     << " with an axis " << axis;
    return Status::Failure;
  }
  origins_[view][axis] = value;
  return Status::Success;
}

void OriginsDescriptor::ReorderOrigins(const unsigned* order, unsigned count) {
  if (count != GetNumViews())
    adapter::fail("an order of ", count, " is given for ", GetNumViews(), " views");
  std::vector<std::vector<std::uint32_t>> reordered;
  for (unsigned view = 0; view < count; ++view) {
    const std::uint32_t* origin = GetViewOrigin(order[view]);
    reordered.emplace_back(origin, origin + rank_);
  }
  origins_ = std::move(reordered);
}

int StridedSliceDescriptor::GetStartForAxis(const TensorShape& input, unsigned axis) const {
  const int size = static_cast<int>(input[axis]);
  int start = m_Begin.at(axis);
  if (m_BeginMask & (1 << axis)) start = m_Stride.at(axis) > 0 ? 0 : size;
  return std::max(0, std::min(start < 0 ? start + size : start, size - 1));
}

int StridedSliceDescriptor::GetStopForAxis(const TensorShape& input, unsigned axis,
                                           int start) const {
  const int size = static_cast<int>(input[axis]), stop = m_End.at(axis);
  const bool rises = m_Stride.at(axis) > 0;
  if (m_ShrinkAxisMask & (1 << axis)) return start + 1;
  if (m_EndMask & (1 << axis)) return rises ? size : -1;
  return std::clamp(stop < 0 ? stop + size : stop, rises ? 0 : -1, rises ? size : size - 1);
}

OriginsDescriptor CreateDescriptorForConcatenation(const std::vector<TensorShape>& shapes,
                                                   unsigned axis) {
  if (shapes.empty()) adapter::fail("there are no shapes to concatenate");
  OriginsDescriptor result(static_cast<std::uint32_t>(shapes.size()), shapes[0].GetNumDimensions());
  result.SetConcatAxis(axis);
  unsigned start = 0;
  for (std::uint32_t view = 0; view < shapes.size(); ++view) {
    TensorShape fitting = shapes[0];
    fitting[axis] = shapes[view][axis];
    if (fitting != shapes[view])
      adapter::fail(shapes[0], " and ", shapes[view], " cannot be concatenated along axis ", axis);
    result.SetViewOriginCoord(view, axis, start);
    start += fitting[axis];
  }
  return result;
}

}  // namespace armnn

#include "ops/reduce_window.hpp"

#include "base/sizes.hpp"
#include "ops/accumulator.hpp"
#include "ops/groups.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

std::int64_t entry_or_one(const Ints& list, std::size_t axis) {
  return list.empty() ? 1 : list[axis];
}

std::int64_t count_windows(const ReduceWindow& op, std::size_t axis, std::int64_t size) {
  const std::int64_t stride = entry_or_one(op.strides, axis);
  const std::int64_t dilation = entry_or_one(op.dilations, axis);
  require_setting(op.kernel[axis], 1, "a kernel size");
  require_setting(stride, 1, "a stride");
  require_setting(dilation, 1, "a dilation");
  if (size == kUnknown) return kUnknown;
  const std::int64_t span = (op.kernel[axis] - 1) * dilation + 1;
  return span > size ? 0 : (size - span) / stride + 1;
}

}  // namespace

void ReduceWindow::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("kernel", kernel);
  visit("strides", strides);
  visit("dilations", dilations);
}

std::vector<TensorType> ReduceWindow::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  Accumulator::check_unscaled(kind, x);
  if (const Operand initial = inference.inputs[1]) {
    require(initial.dtype() == x.dtype && initial.quantization().empty() &&
                may_equal(initial.shape().element_count(), 1),
            "the initial value must be one element of {}, not {}", x.dtype, *initial.type);
  }
  const std::size_t rank = x.shape.rank();
  require(kernel.size() == rank && (strides.empty() || strides.size() == rank) &&
              (dilations.empty() || dilations.size() == rank),
          "kernel, strides and dilations need an entry for each axis of {}", x.shape);
  Shape shape = x.shape;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    shape[axis] = count_windows(*this, axis, shape[axis]);
  }
  return {{x.dtype, shape}};
}

void ReduceWindow::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  if (y.shape().element_count() == 0) return;
  Shape steps = dense_strides(x.shape());
  Group window{.shape = Shape(kernel), .strides = steps};
  // A step that is never taken may be of any size, and its product with a stride could overflow.
  for (std::size_t axis = 0; axis < steps.rank(); ++axis) {
    if (y.shape()[axis] > 1) steps[axis] *= entry_or_one(strides, axis);
    if (kernel[axis] > 1) window.strides[axis] *= entry_or_one(dilations, axis);
  }
  Accumulator initial(kind, *x.type);
  if (evaluation.inputs[1]) initial.add(evaluation.inputs[1], 0);
  for_each_index(y.shape(), [&](std::int64_t out, const Shape& index) {
    window.first = offset_of(index, steps);
    Accumulator result = initial;
    window.for_each([&](std::int64_t element) { result.add(x, element); });
    result.write(y, out);
  });
}

std::int64_t ReduceWindow::work(Operands /*inputs*/, const TensorType& output) const {
  std::int64_t work = output.shape.element_count();
  for (const std::int64_t size : kernel) work = checked_multiply(work, size);
  return work;
}

}  // namespace pinnace::ops

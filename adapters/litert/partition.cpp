#include "partition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "pinnace/error.hpp"

namespace pinnace::litert {
namespace {

std::vector<Shape> shapes_of(const abi::Context& context, std::span<const int> tensors) {
  std::vector<Shape> shapes(tensors.size());
  std::ranges::transform(tensors, shapes.begin(),
                         [&](int tensor) { return shape_of(context.tensors[tensor]); });
  return shapes;
}

void copy_to_host(const Tensor& result, const abi::Tensor& tensor) {
  const MutableTensorView view = view_of(tensor);
  if (view.dtype != result.dtype() || view.shape != result.shape()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a result is {}, but LiteRT's tensor for it is {}",
                            to_string(TensorType{result.dtype(), result.shape()}),
                            to_string(TensorType{view.dtype, view.shape})));
  }
  std::ranges::copy(result.bytes(), static_cast<std::byte*>(view.data));
}

void resize_if_dynamic(abi::Context& context, abi::Tensor& tensor, const Shape& shape) {
  if (tensor.allocation == abi::Allocation::dynamic) resize(context, tensor, shape);
}

}  // namespace

Partition::Partition(const abi::Context& context, BoundModel bound,
                     std::shared_ptr<const Settings> settings)
    : inputs_(std::move(bound.inputs)),
      outputs_(std::move(bound.outputs)),
      states_(std::move(bound.states)),
      input_shapes_(shapes_of(context, inputs_)),
      compiled_(std::move(bound.model), std::move(settings), input_shapes_, context.threads) {}

void Partition::follow_inputs(const abi::Context& context) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Shape shape = shape_of(context.tensors[inputs_[i]]);
    is_planned_ = is_planned_ && shape == input_shapes_[i];
    input_shapes_[i] = shape;
  }
  if (is_planned_ && compiled_.serves(input_shapes_, context.threads)) return;

  is_planned_ = false;
  compiled_.adapt_to(input_shapes_, context.threads);
  result_shapes_ = compiled_.runner().output_shapes(input_shapes_);
  new_states_.clear();
  for (std::size_t i = outputs_.size(); i < result_shapes_.size(); ++i) {
    new_states_.emplace_back(compiled_.model().outputs()[i].type.dtype,
                             shape_of(context.tensors[states_[i - outputs_.size()]]));
  }
  is_planned_ = true;
}

void Partition::prepare(abi::Context& context) {
  try {
    follow_inputs(context);
  } catch (const Error& error) {
    // The host's kernels check computed shapes only as they run, so a program may well allocate
    // for inputs that cannot work and resize them later. If it does not, `invoke` says this again.
    if (error.code() != ErrorCode::invalid_argument) throw;
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    abi::Tensor& tensor = context.tensors[outputs_[i]];
    // A file may declare any type for some outputs, since the host's kernels set it.
    tensor.type = host_type(compiled_.model().outputs()[i].type.dtype);
    const bool is_known = is_planned_ && result_shapes_[i].is_known();
    // If the node that we replaced has been prepared, readers would trust what it left there.
    if (!is_known || tensor.allocation == abi::Allocation::prepared) make_dynamic(tensor);
    if (is_known) resize(context, tensor, result_shapes_[i]);
  }
}

void Partition::invoke(abi::Context& context) {
  follow_inputs(context);
  input_views_.clear();
  for (const int input : inputs_) input_views_.push_back(view_of(context.tensors[input]));
  if (std::ranges::all_of(result_shapes_, &Shape::is_known)) {
    run_in_place(context);
  } else {
    run_and_copy(context);
  }
  store_states(context);
  compiled_.note_run();
}

void Partition::run_in_place(abi::Context& context) {
  result_views_.clear();
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    abi::Tensor& tensor = context.tensors[outputs_[i]];
    resize_if_dynamic(context, tensor, result_shapes_[i]);
    result_views_.push_back(view_of(tensor));
  }
  for (Tensor& state : new_states_) result_views_.push_back(state);
  compiled_.runner().run(input_views_, result_views_);
}

void Partition::run_and_copy(abi::Context& context) {
  const std::vector<Tensor> results = compiled_.runner().run(input_views_);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    abi::Tensor& tensor = context.tensors[outputs_[i]];
    resize_if_dynamic(context, tensor, results[i].shape());
    copy_to_host(results[i], tensor);
  }
  new_states_.assign(results.begin() + std::ssize(outputs_), results.end());
}

void Partition::store_states(abi::Context& context) const {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    copy_to_host(new_states_[i], context.tensors[states_[i]]);
  }
}

}  // namespace pinnace::litert

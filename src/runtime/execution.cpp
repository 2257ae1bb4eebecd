#include "runtime/execution.hpp"

#include <algorithm>
#include <utility>

#include "base/allowance.hpp"
#include "base/sizes.hpp"
#include "graph/specialize.hpp"
#include "runtime/bindings.hpp"
#include "runtime/frame.hpp"

namespace pinnace {
namespace {

/// For copies of what lies in a buffer that is both an input and an output. Few runners need it.
class SpareBuffer {
 public:
  explicit SpareBuffer(WorkingMemory& memory) : memory_(memory) {}

  GrowingBuffer& get() {
    if (buffer_ == nullptr) buffer_ = &memory_.add_buffer();
    return *buffer_;
  }

 private:
  WorkingMemory& memory_;
  GrowingBuffer* buffer_ = nullptr;
};

/// One plan runs the whole model, in one arena, straight into the caller's buffers.
class WholeExecution final : public Execution {
 public:
  WholeExecution(const Model& model, const Segment& whole, WorkingMemory& memory)
      : model_(model),
        whole_(whole),
        bindings_(model),
        arena_(memory.arena()),
        spare_(memory),
        input_shapes_(model.inputs().size()) {}

  std::vector<Shape> output_shapes(std::span<const Shape> input_shapes) override {
    switch_plan(input_shapes);
    std::ranges::copy(input_shapes, input_shapes_.begin());
    return plan_->output_shapes();
  }

  std::vector<Tensor> run(std::span<const TensorView> inputs, const RunScope& scope) override {
    prepare(inputs);
    std::vector<Tensor> outputs;
    std::vector<MutableTensorView> views;
    for (const TensorInfo& info : model_.outputs()) {
      views.push_back(outputs.emplace_back(info.type.dtype, plan_->output_shapes()[views.size()]));
    }
    run(inputs, views, scope);
    return outputs;
  }

  void run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
           const RunScope& scope) override {
    prepare(inputs);
    std::byte* arena = arena_.reserve(arena_.size());
    const Buffers buffers{bindings_.bind_inputs(inputs, arena),
                          bindings_.bind_outputs(outputs, arena), arena};
    if (bindings_.has_shared_buffers()) {
      bindings_.set_aside_inputs(
          [&](std::size_t input, std::size_t output) { return plan_->may_share(input, output); },
          spare_.get());
    }
    scope.run(plan_, threads_, buffers);
    bindings_.finish(outputs);
  }

 private:
  void prepare(std::span<const TensorView> inputs) {
    bindings_.check_inputs(inputs);
    if (plan_ && std::ranges::equal(inputs, input_shapes_, {}, &TensorView::shape)) return;
    std::ranges::transform(inputs, input_shapes_.begin(), &TensorView::shape);
    switch_plan(input_shapes_);
  }

  /// If this fails there is no plan, and the next run finds one.
  void switch_plan(std::span<const Shape> shapes) {
    plan_ = nullptr;
    bindings_.check_input_shapes(shapes);
    auto plan = for_input_shapes(shapes, [&] { return whole_.plan({shapes}); });
    const std::size_t inputs_end = bindings_.resize_inputs(shapes, plan->workspace_bytes());
    arena_.reserve(bindings_.resize_outputs(plan->output_shapes(), inputs_end));
    threads_ = whole_.threads_for(*plan);
    plan_ = std::move(plan);
  }

  const Model& model_;
  const Segment& whole_;
  Bindings bindings_;
  GrowingBuffer& arena_;
  SpareBuffer spare_;

  std::shared_ptr<const GraphPlan> plan_;
  std::vector<Shape> input_shapes_;  ///< Those of `plan_`.
  std::size_t threads_ = 1;
};

/// The outputs' shapes are known only when the run ends, so they are copied out then.
class StagedExecution final : public Execution {
 public:
  StagedExecution(const Model& model, const StagedGraph& staged, WorkingMemory& memory)
      : graph_(staged.graph()),
        bindings_(model),
        staging_(memory.add_buffer()),
        spare_(memory),
        frame_(staged, memory),
        inputs_(model.inputs().size()),
        input_shapes_(inputs_.size()),
        output_shapes_(model.outputs().size()),
        copies_(output_shapes_.size()) {}

  std::vector<Shape> output_shapes(std::span<const Shape> input_shapes) override {
    bindings_.check_input_shapes(input_shapes);
    const Graph special =
        for_input_shapes(input_shapes, [&] { return specialize(graph_, input_shapes); });
    std::vector<Shape> shapes;
    shapes.reserve(special.outputs.size());
    std::uint64_t bytes = 0;  // The caller is about to make room for them.
    for (const ValueId id : special.outputs) {
      shapes.push_back(special.type(id).shape);
      if (shapes.back().is_known()) bytes += byte_size(special.type(id));
    }
    check_memory_could_hold(bytes);
    return shapes;
  }

  std::vector<Tensor> run(std::span<const TensorView> inputs, const RunScope& scope) override {
    const std::span<const TensorView> results = compute(inputs, scope);
    std::uint64_t bytes = 0;  // Any number of them may be the same tensor.
    for (const TensorView& result : results) bytes += byte_size(result.dtype, result.shape);
    check_memory_could_hold(bytes);
    return {results.begin(), results.end()};
  }

  void run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
           const RunScope& scope) override {
    std::span<const TensorView> results = compute(inputs, scope);
    std::ranges::transform(results, output_shapes_.begin(), &TensorView::shape);
    bindings_.resize_outputs(output_shapes_, 0);
    bindings_.check_outputs(outputs);
    if (bindings_.has_shared_buffers()) results = set_aside(results);
    for (std::size_t i = 0; i < results.size(); ++i) {
      std::copy_n(static_cast<const std::byte*>(results[i].data),
                  byte_size(results[i].dtype, results[i].shape),
                  static_cast<std::byte*>(outputs[i].data));
    }
  }

 private:
  /// A result may be an input, over which an earlier result is about to be written.
  std::span<const TensorView> set_aside(std::span<const TensorView> results) {
    std::size_t total = 0;  // The outputs are as large, and do not overlap.
    for (const TensorView& result : results) total += byte_size(result.dtype, result.shape);
    std::byte* next = spare_.get().reserve(total);
    std::ranges::transform(results, copies_.begin(), [&](const TensorView& result) {
      const TensorView copy{result.dtype, result.shape, next};
      next = std::copy_n(static_cast<const std::byte*>(result.data),
                         byte_size(result.dtype, result.shape), next);
      return copy;
    });
    return copies_;
  }

  std::span<const TensorView> compute(std::span<const TensorView> inputs, const RunScope& scope) {
    bindings_.check_inputs(inputs);
    std::ranges::transform(inputs, input_shapes_.begin(), &TensorView::shape);
    bindings_.check_input_shapes(input_shapes_);
    std::byte* staging = staging_.reserve(bindings_.resize_inputs(input_shapes_, 0));
    const std::span<const void* const> aligned = bindings_.bind_inputs(inputs, staging);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs_[i] = {inputs[i].dtype, inputs[i].shape, aligned[i]};
    }
    return frame_.run(inputs_, scope);
  }

  const Graph& graph_;
  Bindings bindings_;
  GrowingBuffer& staging_;
  SpareBuffer spare_;
  Frame frame_;
  std::vector<TensorView> inputs_;
  std::vector<Shape> input_shapes_;
  std::vector<Shape> output_shapes_;
  std::vector<TensorView> copies_;
};

}  // namespace

std::unique_ptr<Execution> make_execution(const Program::Impl& program, WorkingMemory& memory) {
  if (program.whole) return std::make_unique<WholeExecution>(program.model, *program.whole, memory);
  return std::make_unique<StagedExecution>(program.model, *program.staged, memory);
}

}  // namespace pinnace

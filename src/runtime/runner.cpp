#include "pinnace/runner.hpp"

#include <algorithm>
#include <utility>

#include "runtime/bindings.hpp"
#include "runtime/program_impl.hpp"

namespace pinnace {

class Runner::Impl {
 public:
  explicit Impl(const Program& program)
      : owner_(program),
        program_(Program::Impl::of(owner_)),
        bindings_(program_.model),
        variables_(allocate(program_.variables.state_bytes())),
        input_shapes_(program_.model.inputs().size()) {
    reset();
  }

  /// Calls `work` with the Impl of `runner`, as the body of one of its public functions.
  template <class Work>
  static decltype(auto) enter(Runner& runner, const Work& work) {
    if (!runner.impl_) fail(ErrorCode::invalid_argument, "the runner has been moved from");
    return on_behalf_of(runner.impl_->program_.model, [&] { return work(*runner.impl_); });
  }

  void prepare(std::span<const TensorView> inputs) {
    bindings_.check_inputs(inputs);
    if (plan_ && std::ranges::equal(inputs, input_shapes_, {}, &TensorView::shape)) return;
    std::ranges::transform(inputs, input_shapes_.begin(), &TensorView::shape);
    switch_plan(input_shapes_);
  }

  std::vector<Shape> output_shapes(std::span<const Shape> input_shapes) {
    switch_plan(input_shapes);
    std::ranges::copy(input_shapes, input_shapes_.begin());
    return plan_->output_shapes();
  }

  /// This and the next two follow prepare().
  void run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
           const RunOptions& options, std::span<std::chrono::nanoseconds> step_times = {}) {
    const Buffers buffers = bindings_.bind(inputs, outputs, arena_.get());
    Team team(threads_);
    const bool can_stop = options.cancellation || options.deadline;
    const RunContext context{team, step_times, variables_.get(), can_stop ? &options : nullptr};
    context.stop_if_asked();
    plan_->run(buffers, context);
    bindings_.finish(outputs);
  }

  std::vector<Tensor> run_into_new(std::span<const TensorView> inputs, const RunOptions& options,
                                   std::span<std::chrono::nanoseconds> step_times = {}) {
    std::vector<Tensor> outputs;
    std::vector<MutableTensorView> views;
    for (const TensorInfo& info : program_.model.outputs()) {
      views.push_back(outputs.emplace_back(info.type.dtype, plan_->output_shapes()[views.size()]));
    }
    run(inputs, views, options, step_times);
    return outputs;
  }

  std::vector<NodeTiming> time_nodes(std::span<const TensorView> inputs) {
    const std::vector<StepInfo> steps = plan_->steps();
    std::vector<std::chrono::nanoseconds> times(steps.size());
    run_into_new(inputs, {}, times);
    std::vector<NodeTiming> timings;
    timings.reserve(steps.size());
    for (const StepInfo& step : steps) {
      timings.push_back({step.name, step.op, std::string(step.backend), step.kernel,
                         step.multiply_adds, times[timings.size()]});
    }
    return timings;
  }

  void reset() { program_.variables.reset(variables_.get()); }

 private:
  /// If this fails the runner has no plan, and the next run finds one.
  void switch_plan(std::span<const Shape> input_shapes) {
    plan_ = nullptr;
    bindings_.check_input_shapes(input_shapes);
    std::shared_ptr<const GraphPlan> plan = program_.plan(input_shapes);
    reserve(bindings_.resize(input_shapes, plan->output_shapes(), plan->workspace_bytes()));
    threads_ = std::min(program_.threads, plan->useful_threads());
    plan_ = std::move(plan);
  }

  void reserve(std::size_t bytes) {
    if (arena_ && bytes <= arena_bytes_) return;
    arena_ = nullptr;  // So that the old one and the new one need not both fit.
    arena_ = allocate(bytes);
    arena_bytes_ = bytes;
  }

  Program owner_;
  const Program::Impl& program_;
  Bindings bindings_;
  std::shared_ptr<std::byte> variables_;
  std::shared_ptr<std::byte> arena_;
  std::size_t arena_bytes_ = 0;

  std::shared_ptr<const GraphPlan> plan_;
  std::vector<Shape> input_shapes_;  ///< Those of `plan_`.
  std::size_t threads_ = 1;
};

Runner::Runner(const Program& program)
    : impl_(at_api_boundary([&] { return std::make_unique<Impl>(program); })) {}

Runner::Runner(Runner&& other) noexcept = default;
Runner& Runner::operator=(Runner&& other) noexcept = default;
Runner::~Runner() = default;

std::vector<Tensor> Runner::run(std::span<const TensorView> inputs, const RunOptions& options) {
  return Impl::enter(*this, [&](Impl& self) {
    self.prepare(inputs);
    return self.run_into_new(inputs, options);
  });
}

void Runner::run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
                 const RunOptions& options) {
  Impl::enter(*this, [&](Impl& self) {
    self.prepare(inputs);
    self.run(inputs, outputs, options);
  });
}

std::vector<Shape> Runner::output_shapes(std::span<const Shape> input_shapes) {
  return Impl::enter(*this, [&](Impl& self) { return self.output_shapes(input_shapes); });
}

std::vector<NodeTiming> Runner::time_nodes(std::span<const TensorView> inputs) {
  return Impl::enter(*this, [&](Impl& self) {
    self.prepare(inputs);
    return self.time_nodes(inputs);
  });
}

void Runner::reset() {
  Impl::enter(*this, [](Impl& self) { self.reset(); });
}

}  // namespace pinnace

#include "pinnace/runner.hpp"

#include "base/at_exit.hpp"
#include "runtime/execution.hpp"
#include "runtime/step_times.hpp"
#include "tracing/built_in_counters.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {

class Runner::Impl {
 public:
  explicit Impl(const Program& program)
      : owner_(program),
        program_(Program::Impl::of(owner_)),
        execution_(make_execution(program_, memory_)) {
    const AllocatorScope scope(program_.allocator);
    variables_ = allocate(program_.variables.state_bytes());
    reset();
  }

  Impl(const Program& program, const Impl& sharer)
      : owner_(program),
        program_(Program::Impl::of(owner_)),
        execution_(make_execution(program_, memory_)),
        variables_(sharer.variables_) {
    program_.variables.require_same_as(sharer.program_.variables);
  }

  static Impl& of(const Runner& runner) {
    if (!runner.impl_) fail(ErrorCode::invalid_argument, "the runner has been moved from");
    return *runner.impl_;
  }

  /// Calls `work` with the Impl of `runner`, as the body of one of its public functions.
  template <class Work>
  static decltype(auto) enter(Runner& runner, const Work& work) {
    Impl& self = of(runner);
    const AllocatorScope scope(self.program_.allocator);
    return on_behalf_of(self.program_.model, [&] { return work(self); });
  }

  Execution& execution() { return *execution_; }
  WorkingMemory& memory() { return memory_; }

  /// Calls `work` with the scope of a run on these tensors.
  template <class Work>
  decltype(auto) run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
                     const RunOptions& options, const Work& work) {
    check_run_may_go_on(options);
    tracing::count(tracing::Happening::run);
    const tracing::Span span([&] { return program_.run_label; });
    program_.backends.notify(ProgramEvent::run_begins);
    const AtExit finish([&] {
      memory_.imports().end_access();
      program_.backends.notify(ProgramEvent::run_ended);
    });
    memory_.imports().begin_access(inputs, outputs);
    return work(RunScope{variables_.get(), memory_, options});
  }

  /// As `run`, and returns the times of the steps.
  template <class Work>
  std::vector<NodeTiming> time(std::span<const TensorView> inputs,
                               std::span<const MutableTensorView> outputs, const Work& work) {
    StepTimes times;
    run(inputs, outputs, {}, [&](RunScope scope) {
      scope.times = &times;
      work(scope);
    });
    return times.timings();
  }

  void reset() { program_.variables.reset(variables_.get()); }

 private:
  Program owner_;
  const Program::Impl& program_;
  WorkingMemory memory_;
  std::unique_ptr<Execution> execution_;
  std::shared_ptr<std::byte> variables_;
};

Runner::Runner(const Program& program)
    : impl_(on_behalf_of(program.model(), [&] { return std::make_unique<Impl>(program); })) {}

Runner::Runner(const Program& program, const Runner& sharer)
    : impl_(on_behalf_of(program.model(),
                         [&] { return std::make_unique<Impl>(program, Impl::of(sharer)); })) {}

Runner::Runner(Runner&& other) noexcept = default;
Runner& Runner::operator=(Runner&& other) noexcept = default;
Runner::~Runner() = default;

std::vector<Tensor> Runner::run(std::span<const TensorView> inputs, const RunOptions& options) {
  return Impl::enter(*this, [&](Impl& self) {
    return self.run(inputs, {}, options,
                    [&](const RunScope& scope) { return self.execution().run(inputs, scope); });
  });
}

void Runner::run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
                 const RunOptions& options) {
  Impl::enter(*this, [&](Impl& self) {
    self.run(inputs, outputs, options,
             [&](const RunScope& scope) { self.execution().run(inputs, outputs, scope); });
  });
}

std::vector<Shape> Runner::output_shapes(std::span<const Shape> input_shapes) {
  return Impl::enter(*this,
                     [&](Impl& self) { return self.execution().output_shapes(input_shapes); });
}

std::vector<NodeTiming> Runner::time_nodes(std::span<const TensorView> inputs) {
  return Impl::enter(*this, [&](Impl& self) {
    return self.time(inputs, {},
                     [&](const RunScope& scope) { self.execution().run(inputs, scope); });
  });
}

std::vector<NodeTiming> Runner::time_nodes(std::span<const TensorView> inputs,
                                           std::span<const MutableTensorView> outputs) {
  return Impl::enter(*this, [&](Impl& self) {
    return self.time(inputs, outputs,
                     [&](const RunScope& scope) { self.execution().run(inputs, outputs, scope); });
  });
}

void Runner::reset() {
  Impl::enter(*this, [](Impl& self) { self.reset(); });
}

void Runner::import_memory(std::span<std::byte> memory) {
  Impl::enter(*this, [&](Impl& self) { self.memory().imports().add_memory(memory); });
}

std::span<std::byte> Runner::import_descriptor(int descriptor, std::size_t size,
                                               std::uint64_t offset) {
  return Impl::enter(*this, [&](Impl& self) {
    return self.memory().imports().add_descriptor(descriptor, size, offset);
  });
}

void Runner::forget_import(const void* data) {
  Impl::enter(*this, [&](Impl& self) { self.memory().imports().remove(data); });
}

void Runner::release_memory() {
  Impl::enter(*this, [](Impl& self) { self.memory().release(); });
}

void Runner::acquire_memory() {
  Impl::enter(*this, [](Impl& self) { self.memory().acquire(); });
}

}  // namespace pinnace

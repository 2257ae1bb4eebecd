#include "backends/cpu/plan.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/float_mode.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Spare tasks let the other threads make up for one that is slow or late.
constexpr std::size_t kTasksPerThread = 4;

/// How many shares of at least `share` there are in `cycles`: at least 1, and at most `most`.
std::size_t count_shares(double cycles, double share, std::size_t most) {
  return static_cast<std::size_t>(
      std::max(1.0, std::min(cycles / share, static_cast<double>(most))));
}

/// A last step that keeps every tensor alive.
StepMemory reading_all(std::span<const StepMemory> steps) {
  StepMemory last;
  for (const StepMemory& step : steps) {
    last.reads.insert(last.reads.end(), step.writes.begin(), step.writes.end());
  }
  return last;
}

class CpuPlan final : public Plan {
 public:
  CpuPlan(Graph graph, std::vector<Step> steps, std::size_t threads, Grain grain)
      : graph_(std::move(graph)) {
    double cycles = 0;
    for (const Step& step : steps) cycles += step.cycles;
    useful_threads_ = count_shares(cycles, grain.per_thread, threads);

    std::vector<StepMemory> memory;
    memory.reserve(steps.size());
    loops_.reserve(steps.size());
    for (Step& step : steps) {
      const std::size_t most = useful_threads_ == 1 ? 1 : useful_threads_ * kTasksPerThread;
      const std::size_t tasks =
          count_shares(step.cycles, grain.per_task, std::min(most, step.units));
      const std::size_t scratch = round_up(step.memory.scratch_bytes, kAlignment);
      step.memory.scratch_bytes = scratch * (tasks == 1 ? 1 : threads);
      memory.push_back(step.memory);
      step.by_rows.reset();
      loops_.push_back({std::move(step), tasks, scratch});
    }
    if (!grain.reuses_memory) memory.push_back(reading_all(memory));
    layout_ = lay_out(graph_, memory);

    for (Loop& loop : loops_) {
      const StepMemory& used = loop.step.memory;
      if (used.is_view && layout_.values[used.reads[0]] == layout_.values[used.writes[0]]) {
        loop.step.units = 0;
        loop.step.info.kernel = "none";
      }
    }
  }

  std::size_t workspace_bytes() const override { return layout_.workspace_bytes; }
  std::size_t useful_threads() const override { return useful_threads_; }

  std::vector<StepInfo> steps() const override {
    std::vector<StepInfo> infos;
    infos.reserve(loops_.size());
    for (const Loop& loop : loops_) {
      StepInfo info = loop.step.describe(graph_);
      info.describe_memory(graph_, loop.step.memory, layout_, infos.size());
      infos.push_back(std::move(info));
    }
    return infos;
  }

  std::size_t step_count() const override { return loops_.size(); }

  bool may_share(std::size_t input, std::size_t output) const override {
    return layout_.ports.may_share(input, output);
  }

  void run(const Buffers& buffers, const RunContext& context) const override {
    const FloatModeScope mode(kernel_float_mode());
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      if (loops_[index].step.units == 0) continue;
      run_step(context, index, [&] { run_loop(index, buffers, context.team); });
    }
  }

 private:
  struct Loop {
    Step step;
    std::size_t tasks;
    std::size_t scratch_per_thread;
  };

  void run_loop(std::size_t index, const Buffers& buffers, Team& team) const {
    const Loop& loop = loops_[index];
    auto* scratch = static_cast<std::byte*>(layout_.scratch[index].write(buffers));
    if (loop.tasks == 1 || team.size() == 1) {
      Held held{};
      return loop.step.run({buffers, layout_.values, scratch, held}, 0, loop.step.units);
    }
    std::array<Held, kMaxThreads> held;
    std::fill_n(held.begin(), team.size(), Held{});
    team.for_each(loop.tasks, [&](std::size_t task, std::size_t member) {
      loop.step.run(
          {buffers, layout_.values, scratch + member * loop.scratch_per_thread, held[member]},
          share_start(loop.step.units, task, loop.tasks),
          share_start(loop.step.units, task + 1, loop.tasks));
    });
  }

  Graph graph_;  ///< Keeps the constants and the nodes that the layout and the steps point to.
  std::vector<Loop> loops_;
  Layout layout_;
  std::size_t useful_threads_ = 1;
};

}  // namespace

std::unique_ptr<const Plan> make_plan(Graph graph, std::vector<Step> steps, std::size_t threads,
                                      Grain grain) {
  return std::make_unique<CpuPlan>(std::move(graph), std::move(steps), threads, grain);
}

}  // namespace pinnace::cpu

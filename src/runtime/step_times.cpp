#include "runtime/step_times.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

namespace pinnace {
namespace {

/// Follows the tensors through the steps. A step reads what the latest one before it left in that
/// place, so no name has to be unique within a plan.
class Flow {
 public:
  /// Plans have an arena each, and pass tensors to one another by name.
  void begin_plan() { places_.clear(); }

  void add(const StepInfo& step, NodeTiming timing) {
    const std::size_t index = steps_.size();
    steps_.push_back(std::move(timing));
    for (const StepTensor& tensor : step.reads) read(tensor, index);
    for (const StepTensor& tensor : step.writes) {
      const bool is_in_place =
          std::ranges::count(step.reads, tensor.location, &StepTensor::location);
      write(tensor, index, is_in_place);
    }
    add_block(step.scratch, index);
  }

  std::vector<NodeTiming> take() { return std::move(steps_); }

 private:
  using Key = std::tuple<Location::Space, std::size_t, const void*>;

  struct BlockId {
    std::size_t step;
    std::size_t block;
  };

  struct Content {
    std::size_t writer;
    std::optional<BlockId> block;
  };

  static Key key_of(const StepTensor& tensor) {
    return {tensor.location.space, tensor.location.position, tensor.location.constant};
  }

  void read(const StepTensor& tensor, std::size_t index) {
    if (tensor.bytes == 0) return;
    if (const auto found = places_.find(key_of(tensor)); found != places_.end()) {
      const auto& [writer, block] = found->second;
      add_source(index, writer);
      if (block) steps_[block->step].arena[block->block].last_step = index;
    } else if (const auto passed = passed_on_.find(tensor.name); passed != passed_on_.end()) {
      add_source(index, passed->second);
    }
  }

  void write(const StepTensor& tensor, std::size_t index, bool is_in_place) {
    if (tensor.bytes == 0) return;
    Content& content = places_[key_of(tensor)];
    content.writer = index;
    if (!is_in_place) content.block = add_block(tensor, index);
    if (tensor.location.space == Location::Space::output) passed_on_[tensor.name] = index;
  }

  void add_source(std::size_t reader, std::size_t writer) {
    std::vector<std::size_t>& sources = steps_[reader].sources;
    if (std::ranges::count(sources, writer) == 0) sources.push_back(writer);
  }

  std::optional<BlockId> add_block(const StepTensor& tensor, std::size_t index) {
    if (tensor.location.space != Location::Space::workspace || tensor.bytes == 0) return {};
    steps_[index].arena.push_back({tensor.name, tensor.location.position, tensor.bytes, index});
    return BlockId{index, steps_[index].arena.size() - 1};
  }

  std::vector<NodeTiming> steps_;
  std::map<Key, Content> places_;
  std::map<std::string, std::size_t> passed_on_;
};

std::size_t bytes_touched(const StepInfo& step) {
  std::size_t bytes = step.constant_bytes;
  for (const StepTensor& tensor : step.reads) bytes += tensor.bytes;
  if (step.op == Crossing::kOp) return bytes;  // It lists each tensor twice.
  for (const StepTensor& tensor : step.writes) bytes += tensor.bytes;
  return bytes;
}

}  // namespace

std::span<StepTotal> StepTimes::of(const std::shared_ptr<const GraphPlan>& plan,
                                   std::size_t threads) {
  const auto found = std::ranges::find(entries_, plan, &Entry::plan);
  if (found != entries_.end()) return found->times;
  entries_.push_back({plan, threads, std::vector<StepTotal>(plan->step_count())});
  return entries_.back().times;
}

std::vector<NodeTiming> StepTimes::timings() const {
  Flow flow;
  for (const auto& [plan, threads, times] : entries_) {
    flow.begin_plan();
    auto total = times.begin();
    for (const StepInfo& step : plan->steps()) {
      const auto [time, calls] = *total++;
      flow.add(step, {.name = step.name(),
                      .op = step.op,
                      .backend = std::string(step.backend),
                      .kernel = step.kernel,
                      .multiply_adds = step.multiply_adds * static_cast<std::int64_t>(calls),
                      .time = time,
                      .layers = step.layers,
                      .bytes = bytes_touched(step) * calls,
                      .multiplies_bytes = step.multiplies_bytes,
                      .threads = threads});
    }
  }
  return flow.take();
}

}  // namespace pinnace

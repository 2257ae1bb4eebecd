#include "memory/layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/sizes.hpp"
#include "memory/offset_allocator.hpp"

namespace pinnace {
namespace {

using Space = Location::Space;

/// The bytes that a value shares with its views.
struct Storage {
  Location location;  ///< `nowhere` until it is placed.
  std::size_t last_step = 0;
  bool holds_range = false;  ///< Whether it has workspace to give back.
};

class Planner {
 public:
  Planner(const Graph& graph, std::span<const StepMemory> steps)
      : graph_(graph), steps_(steps), owners_(graph.values.size()), storage_(graph.values.size()) {
    std::iota(owners_.begin(), owners_.end(), ValueId{0});
  }

  Layout plan() {
    place_given_values();
    for (std::size_t index = 0; index < steps_.size(); ++index) trace(index);

    Layout layout{.values = std::vector<Location>(graph_.values.size())};
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      layout.scratch.push_back(place(index));
      for_each_value(steps_[index], [&](ValueId id) { layout.values[id] = storage(id).location; });
    }
    for (const ValueId id : graph_.outputs) layout.values[id] = storage(id).location;
    layout.workspace_bytes = allocator_.peak_bytes();
    layout.ports = find_port_uses();
    return layout;
  }

 private:
  template <class Visit>
  static void for_each_value(const StepMemory& step, const Visit& visit) {
    for (const ValueId id : step.reads) {
      if (id != kNoValue) visit(id);
    }
    for (const ValueId id : step.writes) visit(id);
  }

  Storage& storage(ValueId id) { return storage_[owners_[id]]; }
  bool is_placed(ValueId id) { return storage(id).location.space != Space::nowhere; }
  std::size_t bytes(ValueId id) const { return byte_size(graph_.type(id)); }

  /// Places what does not lie in the workspace.
  void place_given_values() {
    // A deferred constant that nothing reads is never made.
    const auto place_constant = [&](ValueId id) {
      const Bytes& constant = graph_.values[id].constant;
      if (constant) storage(id).location = {Space::constant, 0, constant.data()};
    };
    for (const StepMemory& step : steps_) for_each_value(step, place_constant);
    std::ranges::for_each(graph_.outputs, place_constant);
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
      storage(graph_.inputs[i]).location = {Space::input, i};
    }
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i) {
      if (!is_placed(graph_.outputs[i])) storage(graph_.outputs[i]).location = {Space::output, i};
    }
  }

  /// Joins a view to its source, and extends the lives of what the step touches.
  void trace(std::size_t index) {
    const StepMemory& step = steps_[index];
    if (step.is_view) join(step.writes.front(), step.reads.front());
    for_each_value(step, [&](ValueId id) { storage(id).last_step = index; });
  }

  void join(ValueId view, ValueId source) {
    if (is_placed(view)) {
      if (is_placed(source)) return;  // Each has a buffer of its own, so the step copies.
      storage(source).location = storage(view).location;
    }
    owners_[view] = owners_[source];
  }

  /// Finds room for what a step writes, frees what it reads last, and returns its scratch.
  Location place(std::size_t index) {
    const StepMemory& step = steps_[index];
    if (!step.writes.empty() && !is_placed(step.writes.front())) reuse_a_read(index);
    for (const ValueId id : step.writes) {
      if (is_placed(id)) continue;
      storage(id).location = {Space::workspace, allocator_.take(bytes(id))};
      storage(id).holds_range = true;
    }
    const std::size_t scratch = allocator_.take(step.scratch_bytes);
    allocator_.give_back(scratch, step.scratch_bytes);
    for_each_value(step, [&](ValueId id) {
      if (!dies_at(id, index)) return;
      allocator_.give_back(storage(id).location.position, bytes(id));
      storage(id).holds_range = false;
    });
    return {Space::workspace, scratch};
  }

  bool dies_at(ValueId id, std::size_t index) {
    return storage(id).holds_range && storage(id).last_step == index;
  }

  /// Hands the range of a read to the step's first write, if that is safe.
  void reuse_a_read(std::size_t index) {
    const StepMemory& step = steps_[index];
    const ValueId written = step.writes.front();
    for (const ValueId id : step.may_overwrite) {
      if (id == kNoValue || !dies_at(id, index) || bytes(id) != bytes(written)) continue;
      if (!every_read_allows_overwriting(step, id)) continue;
      storage(written).location = storage(id).location;
      storage(written).holds_range = true;
      storage(id).holds_range = false;
      return;
    }
  }

  PortUses find_port_uses() {
    PortUses uses{std::vector<std::size_t>(graph_.inputs.size()),
                  std::vector<PortUses::Output>(graph_.outputs.size(), {steps_.size()})};
    const auto read_until = [&](ValueId id, std::size_t end) {
      const Location& place = storage(id).location;
      if (place.space != Space::input) return;
      uses.input_ends[place.position] = std::max(uses.input_ends[place.position], end);
    };
    for (const ValueId id : graph_.outputs) read_until(id, steps_.size() + 1);
    for (std::size_t index = steps_.size(); index-- > 0;) {
      const StepMemory& step = steps_[index];
      for_each_value(step, [&](ValueId id) { read_until(id, index + 1); });
      for (const ValueId& id : step.writes) {
        const Location& place = storage(id).location;
        if (place.space != Space::output) continue;
        uses.outputs[place.position] = {
            index, &id == &step.writes.front() ? overwritable_input(step) : std::nullopt};
      }
    }
    return uses;
  }

  std::optional<std::size_t> overwritable_input(const StepMemory& step) {
    for (const ValueId id : step.may_overwrite) {
      if (id != kNoValue && storage(id).location.space == Space::input &&
          bytes(id) == bytes(step.writes.front()) && every_read_allows_overwriting(step, id)) {
        return storage(id).location.position;
      }
    }
    return std::nullopt;
  }

  bool every_read_allows_overwriting(const StepMemory& step, ValueId id) const {
    const auto shares_bytes = [&](ValueId other) {
      return other != kNoValue && owners_[other] == owners_[id];
    };
    const auto is_same_tensor = [&](ValueId other) {
      return shares_bytes(other) && graph_.type(other).shape == graph_.type(id).shape;
    };
    return std::ranges::count_if(step.reads, shares_bytes) ==
           std::ranges::count_if(step.may_overwrite, is_same_tensor);
  }

  const Graph& graph_;
  std::span<const StepMemory> steps_;
  std::vector<ValueId> owners_;  ///< For each value, the one whose storage it uses.
  std::vector<Storage> storage_;
  OffsetAllocator allocator_;
};

}  // namespace

Layout lay_out(const Graph& graph, std::span<const StepMemory> steps) {
  return Planner(graph, steps).plan();
}

}  // namespace pinnace

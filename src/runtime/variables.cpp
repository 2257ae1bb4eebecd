#include "runtime/variables.hpp"

#include <cstring>

#include "base/errors.hpp"
#include "memory/offset_allocator.hpp"
#include "ops/variable.hpp"

namespace pinnace {
namespace {

using Slot = VariableTable::Slot;

/// A read is a copy, so that a later assignment cannot change what was read.
class AccessPlan final : public Plan {
 public:
  AccessPlan(const Node& node, const Slot& slot) : node_(node), slot_(slot) {}

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t useful_threads() const override { return 1; }

  std::vector<StepInfo> steps() const override {
    return {{node_.origins, std::string(node_.op.name()), "copy"}};
  }

  void run(const Buffers& buffers, const RunContext& context) const override {
    std::byte* variable = context.variables + slot_.offset;
    const std::size_t bytes = slot_.initial->constant.size();
    run_step(context, 0, [&] {
      if (node_.op.as<ops::ReadVariable>()) {
        std::memcpy(buffers.outputs[0], variable, bytes);
      } else {
        std::memcpy(variable, buffers.inputs[0], bytes);
      }
    });
  }

 private:
  const Node& node_;
  const Slot& slot_;
};

class Access final : public Stage {
 public:
  Access(const Node& node, const Slot& slot) : node_(node), slot_(slot) {}

  std::string_view backend() const override { return kRuntimeName; }
  std::vector<NodePlacement> placement() const override { return {placed_in_runtime(node_)}; }

  std::unique_ptr<const Plan> plan(std::span<const Operand> /*inputs*/,
                                   std::size_t /*threads*/) const override {
    return std::make_unique<AccessPlan>(node_, slot_);
  }

 private:
  const Node& node_;
  const Slot& slot_;
};

}  // namespace

VariableTable::VariableTable(std::span<const Value> variables) {
  for (const Value& variable : variables) slots_.emplace(variable.name, Slot{&variable, 0});
  OffsetAllocator allocator;  // By name, so that the order of declaration does not matter.
  for (auto& [name, slot] : slots_) slot.offset = allocator.take(slot.initial->constant.size());
  state_bytes_ = allocator.peak_bytes();
}

void VariableTable::reset(std::byte* state) const {
  for (const auto& [name, slot] : slots_) {
    std::memcpy(state + slot.offset, slot.initial->constant.data(), slot.initial->constant.size());
  }
}

void VariableTable::require_same_as(const VariableTable& other) const {
  const auto refuse = [](std::string_view name, std::string_view fault) {
    fail(ErrorCode::invalid_argument, "the runners cannot share their variables: '{}' {}", name,
         fault);
  };
  for (const auto& [name, slot] : other.slots_) {
    if (!slots_.contains(name)) refuse(name, "is only in the other runner's model");
  }
  for (const auto& [name, slot] : slots_) {
    if (!other.slots_.contains(name)) refuse(name, "is not in the other runner's model");
    const TensorType& ours = slot.initial->type;
    const TensorType& theirs = other.at(name).initial->type;
    if (ours.dtype != theirs.dtype || ours.shape != theirs.shape) {
      refuse(name, fmt::format("is {}, but {} in the other runner's model", ours, theirs));
    }
    if (ours != theirs) refuse(name, "is quantized otherwise in the other runner's model");
  }
}

std::unique_ptr<const Stage> compile_variable_access(const Node& node,
                                                     const VariableTable& variables) {
  const auto* read = node.op.as<ops::ReadVariable>();
  const std::string& name = read ? read->variable : node.op.as<ops::AssignVariable>()->variable;
  return std::make_unique<Access>(node, variables.at(name));
}

}  // namespace pinnace

#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "backend_api/backend.hpp"
#include "memory/device_layout.hpp"
#include "runtime/routes.hpp"

namespace pinnace {

/// The pointers of one call, which a crossing completes. They are null for what is not on the host.
struct CallBuffers {
  std::span<const void*> inputs;
  std::span<void*> outputs;
  std::byte* workspace;
};

/// How one call of a plan reaches those of its tensors that have a place on a device. A call on the
/// device gets places, with copies made before and after it. One on the host gets mappings.
class Crossing {
 public:
  struct Port {
    std::size_t position;  ///< Among the call's inputs, or its outputs.
    DeviceLocation location;

    /// Whether the call keeps the location and the host's bytes the same. Other calls on the device
    /// rely on it.
    bool is_copied;
  };

  /// One for each stop. `workspaces` has the bytes that each needs on its device. They point into
  /// `blocks`.
  static std::vector<Crossing> for_each_stop(const Graph& graph, std::span<const Stop> stops,
                                             const Routes& routes,
                                             std::span<const std::size_t> workspaces,
                                             std::deque<DeviceBlock>& blocks);

  /// The room that `run` needs for itself.
  std::size_t scratch_bytes() const;

  /// What reports give as the operator of a step that copies.
  static constexpr std::string_view kOp = "Transfer";

  /// Puts the steps that copy around those of the plan.
  void add_steps(std::vector<StepInfo>& steps) const;

  /// Gives those the layers of the steps that use what they copy.
  static void name_transfers(std::span<StepInfo> steps);
  std::size_t step_count() const { return device_ == nullptr ? 0 : 2; }

  void run(const Plan& plan, const CallBuffers& buffers, std::byte* scratch,
           const RunContext& context) const;

 private:
  void run_on_device(const Plan& plan, const CallBuffers& buffers, Place* places,
                     const RunContext& context) const;
  void run_on_host(const Plan& plan, const CallBuffers& buffers, const RunContext& context) const;

  const DeviceMemory* device_ = nullptr;
  std::vector<Port> inputs_;  ///< On a device, all of them.
  std::vector<Port> outputs_;
  DeviceLocation workspace_;
};

}  // namespace pinnace

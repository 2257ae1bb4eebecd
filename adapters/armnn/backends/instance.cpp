#include "backends/instance.hpp"

#include <array>
#include <atomic>

#include "backends/bridge.hpp"
#include "backends/logged.hpp"
#include "backends/model_options.hpp"
#include "backends/workload_queue.hpp"
#include "pinnace/backend.hpp"

namespace armnn::adapter {
namespace {

namespace plugin = pinnace::plugin;

/// Tells a backend's context of a program's stages, each once and in order.
class NetworkLife {
 public:
  enum Stage : std::size_t { unseen, loading, loaded, unloading, unloaded };

  explicit NetworkLife(Bridge& bridge) : bridge_(bridge) {}
  NetworkLife(const NetworkLife&) = delete;
  ~NetworkLife() { reach(unloaded); }

  /// The context hears nothing of a program until the backend has a part in it.
  void begin() {
    const std::lock_guard lock(mutex_);
    if (stage_ != unseen) return;
    bridge_.tell_context(&IBackendContext::BeforeLoadNetwork, id_);
    stage_ = loading;
  }

  void reach(Stage stage) noexcept {
    static constexpr std::array kLeaving{&IBackendContext::AfterLoadNetwork,
                                         &IBackendContext::BeforeUnloadNetwork,
                                         &IBackendContext::AfterUnloadNetwork};
    const std::lock_guard lock(mutex_);
    while (stage_ != unseen && stage_ < stage) tell(kLeaving[stage_++ - loading]);
  }

  void end_run() noexcept {
    const std::lock_guard lock(mutex_);
    if (stage_ == loaded) tell(&IBackendContext::AfterEnqueueWorkload);
  }

 private:
  void tell(bool (IBackendContext::*function)(NetworkId)) noexcept {
    logging_failure("IBackendContext", [&] { bridge_.tell_context(function, id_); });
  }

  static inline std::atomic<NetworkId> next_id = 0;

  Bridge& bridge_;
  NetworkId id_ = next_id++;
  std::mutex mutex_;
  std::size_t stage_ = unseen;
};

/// What the partitions of a program share.
struct ProgramState {
  IBackendInternalUniquePtr backend;
  ModelOptions options;
  const pn_profiler* profiler;
  std::atomic<bool> is_traced = false;
};

/// Shapes are fixed, so all of its plans run the same workloads.
class BridgedPartition final : public plugin::Partition {
 public:
  BridgedPartition(const pn_graph& graph, const Raiser& raiser, ProgramState& program,
                   NetworkLife& life)
      : program_(program), layers_(graph, raiser, *program.backend, program.options) {
    life.begin();
    queue_.emplace(layers_, *program.backend, program.options);
  }

  std::unique_ptr<plugin::Plan> plan(const pn_graph& /*graph*/) override {
    return std::make_unique<Plan>(*this);
  }

 private:
  struct Plan final : plugin::Plan {
    explicit Plan(BridgedPartition& owner) : partition(owner) {}

    void run(const pn_call& call) override {
      const ProgramState& program = partition.program_;
      partition.queue_->run(call, program.is_traced ? program.profiler : nullptr);
    }

    BridgedPartition& partition;
  };

  const ProgramState& program_;
  RaisedPartition layers_;
  std::optional<WorkloadQueue> queue_;
};

ModelOptions model_options_in(const pn_backend_settings& settings, const BackendId& id) try {
  if (settings.option_count == 0) return {};
  return {parse_model_options(settings.options[0]->value, id)};
} catch (const InvalidArgumentException& error) {
  throw plugin::Failure(PN_INVALID_ARGUMENT, error.what());
}

class BridgedInstance final : public plugin::Backend {
 public:
  BridgedInstance(const pn_backend_settings& settings, void* context)
      : bridge_(*static_cast<Bridge*>(context)),
        program_{bridge_.make_backend(), model_options_in(settings, bridge_.id()),
                 settings.profiler},
        raiser_(*program_.backend, program_.options),
        life_(bridge_) {}

  ~BridgedInstance() override { set_traced(false); }

  void describe(pn_instance& instance) const override {
    instance.description = "a backend on Arm NN's classes";
  }

  std::optional<std::string> refusal(const pn_node& node) const override {
    raiser_.raise(node);  // It throws the reason.
    return std::nullopt;
  }

  std::unique_ptr<plugin::Partition> compile(const pn_graph& graph) override {
    auto partition = std::make_unique<BridgedPartition>(graph, raiser_, program_, life_);
    // After another backend has refused a plan, a loaded program compiles more.
    if (is_loaded_) life_.reach(NetworkLife::loaded);
    return partition;
  }

  void notify(pn_event event) noexcept override {
    switch (event) {
      case PN_EVENT_LOADED: is_loaded_ = true; return life_.reach(NetworkLife::loaded);
      case PN_EVENT_RUN_ENDED: return life_.end_run();
      case PN_EVENT_UNLOADING: return life_.reach(NetworkLife::unloading);
      case PN_EVENT_PROFILING_BEGINS: return set_traced(true);
      case PN_EVENT_PROFILING_ENDS: return set_traced(false);
      default: return;
    }
  }

 private:
  void set_traced(bool is_traced) {
    if (program_.is_traced.exchange(is_traced) != is_traced)
      bridge_.counters().add_watchers(is_traced ? 1 : -1);
  }

  Bridge& bridge_;
  ProgramState program_;
  Raiser raiser_;
  NetworkLife life_;
  std::atomic<bool> is_loaded_ = false;
};

}  // namespace

pn_backend instance_functions(const char* name) {
  return plugin::backend_of<BridgedInstance>(name, nullptr);
}

}  // namespace armnn::adapter

#include "runtime/partition.hpp"

#include <mutex>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "runtime/placed_graph.hpp"

namespace pinnace {
namespace {

class Partition final : public Stage {
 public:
  Partition(Graph graph, std::vector<std::vector<Refusal>> refusals, const Target& target)
      : graph_(std::make_shared<const Graph>(std::move(graph))),
        refusals_(std::move(refusals)),
        target_(target) {
    try {
      compiled_ = target_.backends.front()->compile(*graph_);
    } catch (const Error& error) {
      prepare_fallback(error);
    }
  }

  std::string_view backend() const override { return target_.backends.front()->name(); }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t threads) const override {
    try {
      if (compiled_) return compiled_->plan(inputs, threads);
    } catch (const Error& error) {
      prepare_fallback(error);
    }
    return fallback_->plan(inputs, threads);
  }

  std::vector<NodePlacement> placement() const override {
    const std::lock_guard lock(mutex_);
    std::vector<NodePlacement> entries = fallback_ ? fallback_->placement() : own_placement();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      std::vector<Refusal>& list = entries[i].refusals;
      if (fallback_) list.insert(list.begin(), {std::string(backend()), reason_});
      list.insert(list.begin(), refusals_[i].begin(), refusals_[i].end());
    }
    return entries;
  }

 private:
  std::vector<NodePlacement> own_placement() const {
    std::vector<NodePlacement> entries;
    for (const Node& node : graph_->nodes) {
      entries.push_back({node.name(), std::string(node.op.name()), std::string(backend())});
    }
    return entries;
  }

  /// Passes `error` on unless it is a refusal.
  void prepare_fallback(const Error& error) const {
    if (error.code() != ErrorCode::unsupported) throw error;
    const std::lock_guard lock(mutex_);
    if (fallback_) return;
    reason_ = error.what();
    const auto describe = [&] { return fmt::format("{} gave up ({})", backend(), reason_); };
    with_context(describe, [&] {
      fallback_.emplace(graph_, Target{target_.backends.subspan(1), target_.variables});
    });
  }

  Body graph_;
  std::vector<std::vector<Refusal>> refusals_;
  Target target_;
  std::unique_ptr<const CompiledPartition> compiled_;  ///< Null if the backend gave up at once.

  mutable std::mutex mutex_;
  mutable std::optional<PlacedGraph> fallback_;  ///< Set once, at the first refusal.
  mutable std::string reason_;
};

}  // namespace

std::unique_ptr<const Stage> compile_partition(Graph graph,
                                               std::vector<std::vector<Refusal>> refusals,
                                               const Target& target) {
  return std::make_unique<Partition>(std::move(graph), std::move(refusals), target);
}

}  // namespace pinnace

#include "runtime/partition.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "runtime/placed_graph.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {
namespace {

class Partition final : public Stage {
 public:
  Partition(Graph graph, const Backend& backend, Target target)
      : graph_(std::make_shared<const Graph>(std::move(graph))),
        backend_(backend),
        others_(std::move(target)),
        compiled_(compile()) {
    std::erase(others_.backends, &backend);
  }

  std::string_view backend() const override { return backend_.name(); }

  const DeviceMemory* memory() const override {
    const std::lock_guard lock(mutex_);
    return fallback_ ? nullptr : backend_.memory();
  }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t threads) const override {
    try {
      const tracing::Span span([&] { return label("plan"); });
      return compiled_->plan(inputs, threads);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      prepare_fallback(error.what());
    }
    return fallback_->plan(inputs, threads);
  }

  std::vector<NodePlacement> placement() const override {
    const std::lock_guard lock(mutex_);
    if (!fallback_) return own_placement();
    std::vector<NodePlacement> entries = fallback_->placement();
    for (NodePlacement& entry : entries) {
      entry.refusals.insert(entry.refusals.begin(), {std::string(backend()), reason_});
    }
    return entries;
  }

  void add_to(Survey& survey) const override {
    const std::lock_guard lock(mutex_);
    if (compiled_->is_cached()) ++survey.cached_partitions;
    if (fallback_) fallback_->add_to(survey);
  }

 private:
  tracing::Label label(const char* work) const {
    std::vector<std::string> layers;
    for (const Node& node : graph_->nodes) {
      layers.insert(layers.end(), node.origins.begin(), node.origins.end());
    }
    layers.erase(std::ranges::unique(layers).begin(), layers.end());
    return tracing::Label(work, fmt::format("{} for {}", work, backend()))
        .with("backend", backend())
        .with("layers", layers);
  }

  std::unique_ptr<const CompiledPartition> compile() const {
    const tracing::Span span([&] { return label("compile"); });
    return backend_.compile(*graph_);
  }

  std::vector<NodePlacement> own_placement() const {
    std::vector<NodePlacement> entries;
    for (const Node& node : graph_->nodes) {
      entries.push_back({node.name(), std::string(node.op.name()), std::string(backend())});
    }
    return entries;
  }

  void prepare_fallback(const std::string& reason) const {
    const std::lock_guard lock(mutex_);
    if (fallback_) return;
    reason_ = reason;
    const auto describe = [&] { return fmt::format("{} gave up ({})", backend(), reason_); };
    with_context(describe, [&] { fallback_.emplace(graph_, others_); });
  }

  Body graph_;
  const Backend& backend_;
  Target others_;
  std::unique_ptr<const CompiledPartition> compiled_;

  mutable std::mutex mutex_;
  mutable std::optional<PlacedGraph> fallback_;  ///< Set once, at the first refusal.
  mutable std::string reason_;
};

}  // namespace

std::unique_ptr<const Stage> compile_partition(Graph graph, const Backend& backend,
                                               const Target& target) {
  return std::make_unique<Partition>(std::move(graph), backend, target);
}

}  // namespace pinnace

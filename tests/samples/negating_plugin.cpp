#include "samples/negating_plugin.hpp"

#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include "pinnace/backend.hpp"

namespace pinnace::test {
namespace {

constexpr std::size_t kFactors = 3000;

constinit std::atomic<std::size_t> blobs_loaded = 0;

class NegatingPlan final : public plugin::Plan {
 public:
  explicit NegatingPlan(std::span<const float> factors) : factors_(factors) {}

  void run(const pn_call& call) override {
    const auto* x = static_cast<const float*>(call.inputs[0].buffer);
    auto* y = static_cast<float*>(call.outputs[0].buffer);
    for (std::size_t i = 0; i < call.graph->outputs[0]->byte_size / sizeof(float); ++i) {
      y[i] = x[i] * factors_[kFactors - 1 - i % kFactors];
    }
  }

 private:
  std::span<const float> factors_;
};

class NegatingPartition final : public plugin::Partition {
 public:
  NegatingPartition() : own_(kFactors, -1), factors_(own_) {}
  explicit NegatingPartition(std::span<const float> factors) : factors_(factors) {}

  std::unique_ptr<plugin::Plan> plan(const pn_graph& /*graph*/) override {
    return std::make_unique<NegatingPlan>(factors_);
  }

  std::vector<std::byte> save() const override {
    const std::span<const std::byte> bytes = std::as_bytes(factors_);
    return {bytes.begin(), bytes.end()};
  }

 private:
  std::vector<float> own_;
  std::span<const float> factors_;
};

class NegatingBackend final : public plugin::Backend {
 public:
  NegatingBackend(const pn_backend_settings& /*settings*/, void* /*context*/) {}

  std::optional<std::string> refusal(const pn_node& node) const override {
    const bool negates = node.op == std::string_view("Unary") &&
                         plugin::attribute(node, "kind").text == std::string_view("negate");
    if (negates && node.inputs[0]->dtype == PN_FLOAT32) return std::nullopt;
    return "it only negates float32";
  }

  std::unique_ptr<plugin::Partition> compile(const pn_graph& /*graph*/) override {
    return std::make_unique<NegatingPartition>();
  }

  std::unique_ptr<plugin::Partition> load(const pn_graph& /*graph*/,
                                          std::span<const std::byte> blob) {
    if (blob.size() != kFactors * sizeof(float)) throw std::invalid_argument("a wrong blob");
    blobs_loaded.fetch_add(1, std::memory_order_relaxed);
    return std::make_unique<NegatingPartition>(
        std::span(reinterpret_cast<const float*>(blob.data()), kFactors));
  }
};

}  // namespace

pn_backend negating_plugin(const char* name) {
  pn_backend backend = plugin::backend_of<NegatingBackend>(name, "1");
  backend.flags = PN_BACKEND_CONCURRENT | PN_BACKEND_SINGLE_NODES;
  return backend;
}

std::size_t negating_plugin_loads() { return blobs_loaded; }

CompileOptions on_both_plugins(const std::filesystem::path& folder) {
  BackendRegistry registry = BackendRegistry::discover({PINNACE_SAMPLE_PLUGINS});
  registry.add(negating_plugin());
  return {.backends = {"negating", "sample"},
          .threads = 1,
          .optimize = false,
          .registry = registry,
          .backend_hints = {{"sum", "sample"}},
          .cache_dir = folder};
}

}  // namespace pinnace::test

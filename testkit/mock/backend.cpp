#include <algorithm>
#include <array>

#include "mock/memory.hpp"
#include "mock/rebuild.hpp"
#include "pinnace/error.hpp"
#include "pinnace/runner.hpp"

namespace pinnace::testkit {
namespace {

using MockState = MockBackend::State;

std::string node_names(const pn_graph& graph) {
  std::string names;
  for (const pn_node* node : plugin::nodes(graph)) {
    names.append(names.empty() ? "" : " ").append(node->name);
  }
  return names;
}

/// Flips a high bit of the last byte, which is the most significant.
void spoil(const MutableTensorView& output) {
  const std::size_t size = output.shape.element_count() * size_of(output.dtype);
  const std::byte bit = output.dtype == DataType::boolean ? std::byte{1} : std::byte{0x40};
  if (size != 0) static_cast<std::byte*>(output.data)[size - 1] ^= bit;
}

void copy_and_spoil(const CustomNode& /*node*/, std::span<const TensorView> inputs,
                    std::span<const MutableTensorView> outputs) {
  const auto& [dtype, shape, data] = inputs[0];
  std::copy_n(static_cast<const std::byte*>(data), shape.element_count() * size_of(dtype),
              static_cast<std::byte*>(outputs[0].data));
  spoil(outputs[0]);
}

Program on_reference(const Model& model) {
  return compile(model, {.backends = {"reference"},
                         .threads = 1,
                         .optimize = false,
                         .custom_operators = {{kSpoiler, {copy_and_spoil}}},
                         .registry = BackendRegistry()});
}

class MockPlan final : public plugin::Plan {
 public:
  MockPlan(MockState& state, const pn_graph& graph)
      : state_(state),
        model_(rebuild(graph, state.options.wrong_nodes)),
        runner_(on_reference(model_)) {}

  std::size_t workspace_size() const override { return kWorkspaceSize; }

  void run(const pn_call& call) override {
    state_.fail_if_told(MockFault::run);
    // This spoils any tensor that wrongly shares the workspace.
    std::fill_n(reach(state_.options, call.workspace, kWorkspaceSize), kWorkspaceSize,
                std::byte{7});
    std::vector<const void*> addresses;
    std::vector<TensorView> inputs;
    for (const pn_value* value : plugin::inputs(*call.graph)) {
      addresses.push_back(reach(state_.options, call.inputs[value->position], value->byte_size));
      if (value->data != nullptr) continue;
      const TensorType& type = model_.inputs()[inputs.size()].type;
      inputs.push_back({type.dtype, type.shape, addresses.back()});
    }
    std::vector<MutableTensorView> outputs;
    for (const pn_value* value : plugin::outputs(*call.graph)) {
      std::byte* data = reach(state_.options, call.outputs[value->position], value->byte_size);
      const TensorType& type = model_.outputs()[outputs.size()].type;
      outputs.push_back({type.dtype, type.shape, data});
      addresses.push_back(data);
    }
    state_.record([&](MockLog& log) {
      ++log.runs;
      log.addresses = addresses;
    });
    compute(inputs, outputs);
    if (state_.fault == MockFault::wrong_element) spoil(outputs[0]);
  }

 private:
  static constexpr std::size_t kWorkspaceSize = 100;

  void compute(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs) {
    try {
      runner_.run(inputs, outputs);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument) throw;
      throw plugin::Failure(PN_INVALID_ARGUMENT, error.what());
    }
  }

  MockState& state_;
  Model model_;
  Runner runner_;
};

/// Its blob is the names of its nodes.
class MockPartition final : public plugin::Partition {
 public:
  MockPartition(MockState& state, const pn_graph& graph)
      : state_(state), names_(node_names(graph)) {}

  std::unique_ptr<plugin::Plan> plan(const pn_graph& graph) override {
    state_.record([](MockLog& log) { ++log.plans; });
    state_.fail_if_told(MockFault::plan);
    return std::make_unique<MockPlan>(state_, graph);
  }

  std::vector<std::byte> save() const override {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(names_));
    return {bytes.begin(), bytes.end()};
  }

 private:
  MockState& state_;
  std::string names_;
};

class MockPlugin final : public MockInstance {
 public:
  MockPlugin(const pn_backend_settings& settings, void* context)
      : MockInstance(*static_cast<MockState*>(context)), memory_(mock_memory(state().options)) {
    if (settings.offline == 0) state().fail_if_told(MockFault::create);
    state().record([&](MockLog& log) {
      log.reduced_precision = settings.reduced_precision != 0;
      log.options.clear();
      for (const pn_option* option : std::span(settings.options, settings.option_count)) {
        log.options[option->name] = option->value;
      }
    });
  }

  void describe(pn_instance& instance) const override {
    instance.description = "a mock";
    if (state().options.memory != MockMemory::host) instance.memory = &memory_;
  }

  std::optional<std::string> refusal(const pn_node& node) const override {
    const MockOptions& options = state().options;
    if (options.refused_nodes.contains(node.name)) return std::string("not ") + node.name;
    if (options.operators.empty() || options.operators.contains(node.op)) return std::nullopt;
    return std::string("not ") + node.op;
  }

  std::unique_ptr<plugin::Partition> compile(const pn_graph& graph) override {
    state().record([&](MockLog& log) { log.partitions.push_back(node_names(graph)); });
    state().fail_if_told(MockFault::compile);
    std::vector<std::size_t> unwanted;
    for (std::size_t i = 0; i < graph.node_count; ++i) {
      if (state().options.handed_back_nodes.contains(graph.nodes[i]->name)) unwanted.push_back(i);
    }
    if (!unwanted.empty()) throw plugin::HandBack(unwanted, "it was told to hand it back");
    return std::make_unique<MockPartition>(state(), graph);
  }

  std::unique_ptr<plugin::Partition> load(const pn_graph& graph, std::span<const std::byte> blob) {
    state().record([](MockLog& log) { ++log.loads; });
    state().fail_if_told(MockFault::load);
    auto partition = std::make_unique<MockPartition>(state(), graph);
    if (!std::ranges::equal(blob, partition->save())) throw std::invalid_argument("a wrong blob");
    return partition;
  }

  void notify(pn_event event) noexcept override {
    state().record([&](MockLog& log) { log.events.push_back(event); });
  }

 private:
  pn_memory memory_;
};

}  // namespace

pn_backend mock_functions() { return plugin::backend_of<MockPlugin>("mock", "1"); }

MockBackend::MockBackend(MockOptions options)
    : state_(std::make_shared<State>(std::move(options))) {}

void MockBackend::add_to(BackendRegistry& registry) const {
  static constexpr std::array<const char*, 2> kOptionNames{"level", nullptr};
  const MockOptions& options = state_->options;
  pn_backend backend = mock_functions();
  backend.name = options.name.c_str();
  backend.version = options.version.c_str();
  backend.context = state_.get();
  backend.option_names = kOptionNames.data();
  if (options.needs_fixed_shapes) backend.flags = PN_BACKEND_FIXED_SHAPES;
  if (!options.saves_blobs) {
    backend.save = nullptr;
    backend.load = nullptr;
  }
  registry.add(backend, state_);
}

BackendRegistry MockBackend::registry() const {
  BackendRegistry result;
  add_to(result);
  return result;
}

void MockBackend::fail_at(MockFault fault) const { state_->fault = fault; }

MockLog MockBackend::log() const {
  const std::lock_guard lock(state_->mutex);
  return state_->log;
}

}  // namespace pinnace::testkit

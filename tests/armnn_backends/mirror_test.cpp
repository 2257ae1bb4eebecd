// A backend that takes every layer, and has "reference" compute each subgraph that it is shown. So
// the conformance suite finds any node that changes its meaning as it becomes layers.
#include <algorithm>

#include "backends/discovery.hpp"
#include "files/network_file.hpp"
#include "pinnace/runner.hpp"
#include "pinnace/testkit/conformance.hpp"
#include "spy.hpp"

namespace armnn::test {
namespace {

pinnace::Program program_of(const SubgraphView& subgraph) {
  SubgraphView copy = subgraph.GetWorkingCopy();
  adapter::Network& network = *adapter::Layer::of(**copy.begin()).network;
  for (int id = 0; IInputSlot * slot : copy.GetIInputSlots()) {
    IOutputSlot& port = network.AddInputLayer(id++)->GetOutputSlot(0);
    port.SetTensorInfo(slot->GetTensorInfo());
    port.Connect(*slot);
  }
  for (int id = 0; IOutputSlot * slot : copy.GetIOutputSlots())
    slot->Connect(network.AddOutputLayer(id++)->GetInputSlot(0));
  return compile(
      adapter::to_model(network),
      {.backends = {"reference"}, .optimize = false, .registry = pinnace::BackendRegistry()});
}

OptimizationViews precompile_all(const SubgraphView& subgraph) {
  OptimizationViews views;
  CompiledBlobPtr blob(new pinnace::Program(program_of(subgraph)), [](const void* program) {
    delete static_cast<const pinnace::Program*>(program);
  });
  const PreCompiledDescriptor slots(subgraph.GetNumInputSlots(), subgraph.GetNumOutputSlots());
  views.AddSubstitution(
      {subgraph, views.GetINetwork()->AddPrecompiledLayer(slots, std::move(blob), {})});
  return views;
}

Work run_program(LayerType, const QueueDescriptor& tensors, const WorkloadInfo&) {
  return [queued = dynamic_cast<const PreCompiledQueueDescriptor&>(tensors)] {
    const auto& program = *static_cast<pinnace::Program*>(queued.m_PreCompiledObject);
    std::vector<pinnace::TensorView> inputs;
    for (const pinnace::TensorInfo& input : program.model().inputs()) {
      inputs.push_back({input.type.dtype, input.type.shape, queued.m_Inputs[inputs.size()]->Map()});
    }
    for (std::size_t i = 0; const pinnace::Tensor& result : pinnace::Runner(program).run(inputs)) {
      queued.m_Outputs[i++]->CopyInFrom(result.bytes().data());
    }
  };
}

using Mirror = Spy;

TEST_F(Mirror, PassesTheConformanceSuite) {
  for (int type = 0; type <= static_cast<int>(LayerType::LastLayer); ++type)
    accepted.insert(static_cast<LayerType>(type));
  capabilities.AddOption({"NonConstWeights", true});
  optimize = precompile_all;
  make_work = run_program;
  const auto report = pinnace::testkit::conform(
      "Spy", {.compile = {.registry = adapter::discover_backends({}, {})}, .cases = 6});
  for (const auto& failure : report.failures) {
    ADD_FAILURE() << failure.op << " on " << failure.type << ", case " << failure.number << ": "
                  << failure.message;
  }
  std::size_t claimed = 0;
  for (const auto& row : report.rows) claimed += row.claimed;
  EXPECT_GT(claimed, 3000U);
}

}  // namespace
}  // namespace armnn::test

// A dynamic backend that puts one PreCompiled layer in place of each subgraph, and has no other
// workload. It is written as for Arm NN 24.08.
#include <armnn/backends/IBackendInternal.hpp>
#include <armnn/backends/ILayerSupport.hpp>
#include <armnn/backends/WorkloadFactory.hpp>
#include <cstdint>
#include <memory>
#include <string>

#include "compiler.hpp"

namespace fuser {
namespace {

using armnn::LayerType;
using armnn::TensorInfo;

const armnn::BackendId& backend_id() {
  static const armnn::BackendId id = "Fuser";
  return id;
}

bool has_instruction(LayerType type, const armnn::BaseDescriptor& descriptor) {
  if (type == LayerType::Activation) {
    const auto function = dynamic_cast<const armnn::ActivationDescriptor&>(descriptor).m_Function;
    return function == armnn::ActivationFunction::ReLu ||
           function == armnn::ActivationFunction::BoundedReLu;
  }
  if (type == LayerType::ElementwiseBinary) {
    const auto operation =
        dynamic_cast<const armnn::ElementwiseBinaryDescriptor&>(descriptor).m_Operation;
    return operation == armnn::BinaryOperation::Add || operation == armnn::BinaryOperation::Mul;
  }
  if (type == LayerType::FullyConnected) {
    return dynamic_cast<const armnn::FullyConnectedDescriptor&>(descriptor).m_TransposeWeightMatrix;
  }
  return type == LayerType::Constant || type == LayerType::Input || type == LayerType::Output;
}

class Support final : public armnn::ILayerSupport {
 public:
  bool IsLayerSupported(
      const LayerType& type, const std::vector<TensorInfo>& infos,
      const armnn::BaseDescriptor& descriptor,
      const armnn::Optional<armnn::LstmInputParamsInfo>& /*lstm*/,
      const armnn::Optional<armnn::QuantizedLstmInputParamsInfo>& /*quantized_lstm*/,
      armnn::Optional<std::string&> reason) const override {
    const auto is_float = [](const TensorInfo& info) {
      return info.GetDataType() == armnn::DataType::Float32;
    };
    if (has_instruction(type, descriptor) && std::all_of(infos.begin(), infos.end(), is_float))
      return true;
    if (reason) reason.value() = "it has only sums, products and clamps of Float32";
    return false;
  }
};

class FusedWorkload final : public armnn::BaseWorkload<armnn::PreCompiledQueueDescriptor> {
 public:
  using BaseWorkload::BaseWorkload;

  void Execute() const override {
    Program& program = *static_cast<Program*>(m_Data.m_PreCompiledObject);
    for (std::size_t i = 0; i < program.inputs.size(); ++i) {
      m_Data.m_Inputs[i]->CopyOutTo(program.registers[program.inputs[i]].elements.data());
    }
    {
      ARMNN_SCOPED_PROFILING_EVENT(backend_id(), "Instructions");
      execute(program);
    }
    for (std::size_t i = 0; i < program.outputs.size(); ++i) {
      m_Data.m_Outputs[i]->CopyInFrom(program.registers[program.outputs[i]].elements.data());
    }
  }
};

class WorkloadFactory final : public armnn::IWorkloadFactory {
 public:
  using Handle = std::unique_ptr<armnn::ITensorHandle>;

  const armnn::BackendId& GetBackendId() const override { return backend_id(); }

  std::unique_ptr<armnn::IWorkload> CreateWorkload(LayerType type,
                                                   const armnn::QueueDescriptor& descriptor,
                                                   const armnn::WorkloadInfo& info) const override {
    if (type != LayerType::PreCompiled) return nullptr;
    return std::make_unique<FusedWorkload>(
        dynamic_cast<const armnn::PreCompiledQueueDescriptor&>(descriptor), info);
  }

  Handle CreateTensorHandle(const TensorInfo& info, bool /*managed*/) const override {
    return std::make_unique<armnn::ScopedTensorHandle>(info);
  }
  Handle CreateTensorHandle(const TensorInfo& info, armnn::DataLayout /*layout*/,
                            bool managed) const override {
    return CreateTensorHandle(info, managed);
  }
  bool SupportsSubTensors() const override { return false; }
  Handle CreateSubTensorHandle(armnn::ITensorHandle& /*parent*/,
                               const armnn::TensorShape& /*shape*/,
                               const unsigned* /*origin*/) const override {
    return nullptr;
  }
};

/// The most elements that a constant may have, as if it had to fit in a device's own memory.
int largest_constant(const armnn::ModelOptions& options) {
  int largest = 1 << 24;
  armnn::ParseOptions(options, backend_id(),
                      [&](const std::string& name, const armnn::BackendOptions::Var& value) {
                        if (name == "LargestConstant") largest = value.AsInt();
                      });
  return largest;
}

class Backend final : public armnn::IBackendInternal {
 public:
  const armnn::BackendId& GetId() const override { return backend_id(); }
  ILayerSupportSharedPtr GetLayerSupport() const override { return std::make_shared<Support>(); }

  armnn::BackendCapabilities GetCapabilities() const override {
    return {backend_id(), {{"NonConstWeights", true}, {"ConstantTensorsAsInputs", true}}};
  }

  IWorkloadFactoryPtr CreateWorkloadFactory(
      const IMemoryManagerSharedPtr& /*manager*/) const override {
    return std::make_unique<WorkloadFactory>();
  }

  armnn::OptimizationViews OptimizeSubgraphView(const armnn::SubgraphView& subgraph,
                                                const armnn::ModelOptions& options) const override {
    const auto is_too_large = [largest =
                                   largest_constant(options)](armnn::IConnectableLayer* layer) {
      const std::int64_t size = layer->GetOutputSlot(0).GetTensorInfo().GetNumElements();
      return layer->GetType() == LayerType::Constant && size > largest;
    };
    armnn::OptimizationViews views(options);
    if (std::any_of(subgraph.begin(), subgraph.end(), is_too_large)) {
      // The untouched layers are offered again, without those that failed.
      for (armnn::IConnectableLayer* layer : subgraph) {
        is_too_large(layer) ? views.AddFailedSubgraph(layer) : views.AddUntouchedSubgraph(layer);
      }
      return views;
    }
    armnn::CompiledBlobPtr blob(new Program(compile(subgraph)), [](const void* program) {
      delete static_cast<const Program*>(program);
    });
    armnn::IConnectableLayer* fused = views.GetINetwork()->AddPrecompiledLayer(
        {subgraph.GetNumInputSlots(), subgraph.GetNumOutputSlots()}, std::move(blob), backend_id(),
        "fused");
    views.AddSubstitution({subgraph, fused});
    return views;
  }
};

}  // namespace
}  // namespace fuser

extern "C" {

const char* GetBackendId() { return fuser::backend_id().Get().c_str(); }

void GetVersion(std::uint32_t* major, std::uint32_t* minor) {
  *major = armnn::IBackendInternal::GetApiVersion().m_Major;
  *minor = armnn::IBackendInternal::GetApiVersion().m_Minor;
}

void* BackendFactory() { return static_cast<armnn::IBackendInternal*>(new fuser::Backend); }
}

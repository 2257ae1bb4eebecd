#include "backends/workload_queue.hpp"

#include "backends/logged.hpp"
#include "backends/make_workload.hpp"
#include "backends/tensor_copies.hpp"
#include "backends/timeline.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

const ITensorHandleFactory* preferred_factory(const IBackendInternal& backend,
                                              const TensorHandleFactoryRegistry& registry) {
  for (const auto& id : backend.GetHandleFactoryPreferences()) {
    if (const ITensorHandleFactory* factory = registry.GetFactory(id)) return factory;
  }
  return nullptr;
}

}  // namespace

WorkloadQueue::WorkloadQueue(const RaisedPartition& partition, IBackendInternal& backend,
                             const ModelOptions& options) {
  make_factories(backend, options);
  for (const Layer* layer : partition.live_layers()) {
    Step& step = steps_.emplace_back(Step{layer});
    for (const InputSlot& slot : layer->inputs)
      step.tensors.m_Inputs.push_back(tensors_.at(slot.source()).get());
    for (const OutputSlot& slot : layer->outputs) {
      step.tensors.m_Outputs.push_back((tensors_[&slot] = make_tensor(slot)).get());
    }
    if (!layer->spec.backend || layer->GetType() == LayerType::Constant) continue;
    step.workload = make_workload(*workload_factory_, *layer, step.tensors);
    if (!step.workload) {
      partition.hand_back(
          *layer, text("it makes no workload for ", GetLayerTypeAsCString(layer->GetType())));
    }
  }
  workload_factory_->AfterWorkloadsCreated();
  allocate_tensors();
  for (const Step& step : steps_) {
    if (step.workload) step.workload->PostAllocationConfigure();
  }
}

WorkloadQueue::~WorkloadQueue() {
  for (std::size_t i = 0; i < acquired_managers_; ++i) {
    logging_failure("IMemoryManager::Release",
                    [&] { registry_.GetMemoryManagers()[i]->Release(); });
  }
}

void WorkloadQueue::make_factories(IBackendInternal& backend, const ModelOptions& options) {
  const MemorySourceFlags no_imports = Combine(MemorySource::Undefined);
  if (backend.SupportsTensorAllocatorAPI()) {
    workload_factory_ = backend.CreateWorkloadFactory(registry_, options, no_imports, no_imports);
    if (!preferred_factory(backend, registry_))
      backend.RegisterTensorHandleFactories(registry_, no_imports, no_imports);
    tensor_factory_ = preferred_factory(backend, registry_);
  }
  if (workload_factory_) return;
  const std::shared_ptr<IMemoryManager> manager = backend.CreateMemoryManager();
  registry_.RegisterMemoryManager(manager);
  workload_factory_ = backend.CreateWorkloadFactory(manager, options);
  if (!workload_factory_) fail<NullPointerException>("its CreateWorkloadFactory gives null");
}

std::unique_ptr<ITensorHandle> WorkloadQueue::make_tensor(const OutputSlot& slot) const {
  if (!slot.IsTensorInfoSet())
    fail("an output slot of ", slot.layer().describe(), " has no TensorInfo");
  // To some factories a tensor that is not managed is one that will be imported.
  constexpr bool kManaged = true;
  auto tensor = tensor_factory_
                    ? tensor_factory_->CreateTensorHandle(slot.GetTensorInfo(), kManaged)
                    : workload_factory_->CreateTensorHandle(slot.GetTensorInfo(), kManaged);
  if (!tensor)
    fail<NullPointerException>("it makes no tensor handle for ", slot.layer().describe());
  return tensor;
}

/// A constant is allocated for good. Any other tensor is managed from its layer to its last reader.
void WorkloadQueue::allocate_tensors() {
  const auto is_constant = [](const Step& step) {
    return step.layer->GetType() == LayerType::Constant;
  };
  for (const Step& step : steps_) {
    if (!is_constant(step)) continue;
    const auto& value = step.layer->constant_handles()[0];
    step.tensors.m_Outputs[0]->Allocate();
    write(*step.tensors.m_Outputs[0], value->Map(),
          step.layer->outputs[0].GetTensorInfo().GetNumBytes());
  }
  std::erase_if(steps_, is_constant);

  std::map<const ITensorHandle*, const Step*> last_user;
  for (const Step& step : steps_) {
    for (const ITensorHandle* output : step.tensors.m_Outputs) last_user[output] = &step;
    for (const ITensorHandle* input : step.tensors.m_Inputs) {
      if (last_user.contains(input)) last_user[input] = &step;
    }
  }
  for (const Step& step : steps_) {
    for (ITensorHandle* output : step.tensors.m_Outputs) output->Manage();
    for (const auto* used : {&step.tensors.m_Inputs, &step.tensors.m_Outputs}) {
      for (ITensorHandle* tensor : *used) {
        if (last_user[tensor] != &step) continue;
        last_user[tensor] = nullptr;  // A layer may read it twice.
        tensor->Allocate();
      }
    }
  }
}

void WorkloadQueue::run(const pn_call& call, const pn_profiler* profiler) {
  const std::lock_guard lock(mutex_);
  const auto& managers = registry_.GetMemoryManagers();
  for (; acquired_managers_ < managers.size(); ++acquired_managers_)
    managers[acquired_managers_]->Acquire();
  for (const Step& step : steps_) {
    const TimelineScope scope(profiler, step.layer->GetName());
    const ScopedProfilingEvent event(GetLayerTypeAsCString(step.layer->GetType()));
    execute(step, call);
  }
}

void WorkloadQueue::execute(const Step& step, const pn_call& call) {
  if (step.workload) return step.workload->Execute();
  const Layer& layer = *step.layer;
  const std::size_t bytes = port_info(layer).GetNumBytes();
  if (layer.GetType() == LayerType::Input) {
    write(*step.tensors.m_Outputs[0], call.inputs[layer.spec.binding].buffer, bytes);
  } else if (layer.GetType() == LayerType::Output) {
    read(*step.tensors.m_Inputs[0], call.outputs[layer.spec.binding].buffer, bytes);
  } else {  // A Reshape.
    staging_.resize(bytes);
    read(*step.tensors.m_Inputs[0], staging_.data(), bytes);
    write(*step.tensors.m_Outputs[0], staging_.data(), bytes);
  }
}

void WorkloadQueue::write(ITensorHandle& tensor, const void* from, std::size_t bytes) const {
  if (tensor_factory_ && !tensor_factory_->SupportsMapUnmap()) return tensor.CopyInFrom(from);
  write_mapped(tensor, from, bytes);
}

void WorkloadQueue::read(const ITensorHandle& tensor, void* to, std::size_t bytes) const {
  if (tensor_factory_ && !tensor_factory_->SupportsMapUnmap()) return tensor.CopyOutTo(to);
  read_mapped(tensor, to, bytes);
}

}  // namespace armnn::adapter

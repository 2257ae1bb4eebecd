#include "spy.hpp"

namespace armnn::test {
namespace {

const BackendId& spy_id() {
  static const BackendId id = "Spy";
  return id;
}

struct SpyTensor final : ScopedTensorHandle {
  SpyTensor(Spy& owner, const TensorInfo& info, int number)
      : ScopedTensorHandle(info), spy(owner), name(std::to_string(number)) {}

  void Manage() override { spy.log.push_back("Manage " + name); }
  void Allocate() override {
    spy.log.push_back("Allocate " + name);
    ScopedTensorHandle::Allocate();
  }
  const void* Map(bool blocking) const override {
    return spy.can_map ? ScopedTensorHandle::Map(blocking) : nullptr;
  }

  Spy& spy;
  std::string name;
};

struct SpyWorkload final : BaseWorkload<QueueDescriptor> {
  SpyWorkload(Spy& owner, Work given, const QueueDescriptor& tensors, const WorkloadInfo& info)
      : BaseWorkload(tensors, info), spy(owner), work(std::move(given)) {}

  void PostAllocationConfigure() override { spy.log.push_back("Configure " + GetName()); }
  void Execute() const override {
    spy.log.push_back("Execute " + GetName());
    work();
  }

  Spy& spy;
  Work work;
};

/// It makes the tensors in both roles.
struct SpyFactory final : IWorkloadFactory, ITensorHandleFactory {
  using Handle = std::unique_ptr<ITensorHandle>;

  explicit SpyFactory(Spy& owner) : spy(owner) {}

  const BackendId& GetBackendId() const override { return spy_id(); }
  const FactoryId& GetId() const override { return spy_id().Get(); }
  bool SupportsMapUnmap() const override { return spy.can_map; }
  void AfterWorkloadsCreated() override { spy.log.emplace_back("AfterWorkloadsCreated"); }

  std::unique_ptr<IWorkload> CreateWorkload(LayerType type, const QueueDescriptor& descriptor,
                                            const WorkloadInfo& info) const override {
    spy.log.push_back(std::string("Create ") + GetLayerTypeAsCString(type));
    const Work work = spy.make_work(type, descriptor, info);
    return work ? std::make_unique<SpyWorkload>(spy, work, descriptor, info) : nullptr;
  }

  Handle CreateTensorHandle(const TensorInfo& info) const override {
    return std::make_unique<SpyTensor>(spy, info, count++);
  }
  Handle CreateTensorHandle(const TensorInfo& info, bool) const override {
    return CreateTensorHandle(info);
  }
  Handle CreateTensorHandle(const TensorInfo&, DataLayout) const override { return nullptr; }
  Handle CreateTensorHandle(const TensorInfo&, DataLayout, bool) const override { return nullptr; }
  bool SupportsSubTensors() const override { return false; }
  Handle CreateSubTensorHandle(ITensorHandle&, const TensorShape&, const unsigned*) const override {
    return nullptr;
  }

  Spy& spy;
  mutable int count = 0;
};

struct SpyMemory final : IMemoryManager {
  explicit SpyMemory(Spy& owner) : spy(owner) {}

  void Acquire() override { spy.log.emplace_back("Acquire"); }
  void Release() override { spy.log.emplace_back("Release"); }

  Spy& spy;
};

struct SpyContext final : IBackendContext {
  SpyContext(Spy& owner, const IRuntime::CreationOptions& options)
      : IBackendContext(options), spy(owner) {
    note(options.m_EnableGpuProfiling ? "Context with profiling" : "Context");
  }
  ~SpyContext() override { note("~Context"); }

  bool BeforeLoadNetwork(NetworkId) override { return note("BeforeLoad"); }
  bool AfterLoadNetwork(NetworkId) override { return note("AfterLoad"); }
  bool BeforeUnloadNetwork(NetworkId) override { return note("BeforeUnload"); }
  bool AfterUnloadNetwork(NetworkId) override { return note("AfterUnload"); }
  bool AfterEnqueueWorkload(NetworkId) override { return note("AfterEnqueue"); }

  bool note(const char* call) const {
    spy.log.emplace_back(call);
    return true;
  }

  Spy& spy;
};

struct SpySupport final : ILayerSupport {
  explicit SpySupport(Spy& owner) : spy(owner) {}

  bool IsLayerSupported(const LayerType& type, const std::vector<TensorInfo>& infos,
                        const BaseDescriptor&, const Optional<LstmInputParamsInfo>&,
                        const Optional<QuantizedLstmInputParamsInfo>&,
                        Optional<std::string&> reason) const override {
    spy.asked[type] = infos;
    if (reason) reason.value() = "not today";
    return spy.accepted.contains(type);
  }

  Spy& spy;
};

struct SpyBackend final : IBackendInternal {
  explicit SpyBackend(Spy& owner) : spy(owner) {}

  const BackendId& GetId() const override { return spy_id(); }
  BackendCapabilities GetCapabilities() const override { return spy.capabilities; }
  ILayerSupportSharedPtr GetLayerSupport() const override {
    return std::make_shared<SpySupport>(spy);
  }

  OptimizationViews OptimizeSubgraphView(const SubgraphView& subgraph,
                                         const ModelOptions& options) const override {
    spy.model_options = options;
    return spy.optimize ? spy.optimize(subgraph) : IBackendInternal::OptimizeSubgraphView(subgraph);
  }

  // Only a handle factory can say that its tensors are not to be mapped.
  std::vector<std::string> GetHandleFactoryPreferences() const override {
    return spy.can_map ? std::vector<std::string>() : std::vector<std::string>{"Absent", "Spy"};
  }
  void RegisterTensorHandleFactories(TensorHandleFactoryRegistry& registry) override {
    registry.RegisterFactory(std::make_unique<SpyFactory>(spy));
  }

  IMemoryManagerUniquePtr CreateMemoryManager() const override {
    return std::make_unique<SpyMemory>(spy);
  }
  IWorkloadFactoryPtr CreateWorkloadFactory(const IMemoryManagerSharedPtr&) const override {
    return std::make_unique<SpyFactory>(spy);
  }

  IBackendContextPtr CreateBackendContext(const IRuntime::CreationOptions& options) const override {
    if (!spy.has_device) throw BackendUnavailableException("no device is plugged in");
    return std::make_unique<SpyContext>(spy, options);
  }

  IBackendProfilingContextPtr CreateBackendProfilingContext(
      const IRuntime::CreationOptions&, IBackendProfilingPtr& service) override {
    return spy.make_profiling ? spy.make_profiling(service) : nullptr;
  }

  bool UseCustomMemoryAllocator(std::shared_ptr<ICustomAllocator> allocator,
                                Optional<std::string&> reason) override {
    reason.value() = "it is not Malloc";
    return allocator->GetMemorySourceType() == MemorySource::Malloc;
  }

  Spy& spy;
};

}  // namespace

Spy::Spy() {
  BackendRegistryInstance().Register("Spy", [this] { return std::make_unique<SpyBackend>(*this); });
}

}  // namespace armnn::test

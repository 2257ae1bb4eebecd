#pragma once

#include <memory>
#include <string>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "armnn/backends/ITensorHandle.hpp"

namespace armnn {

enum class CapabilityClass {
  PaddingRequired = 1,
  FallbackImportDisabled = 2,
  CapabilityClassMax = 254
};

struct Capability {
  Capability(CapabilityClass capabilityClass, bool value)
      : m_CapabilityClass(capabilityClass), m_Value(value) {}

  CapabilityClass m_CapabilityClass;
  bool m_Value;
};

enum class EdgeStrategy { Undefined, DirectCompatibility, ExportToTarget, CopyToTarget };

/// Makes a backend's tensors. Pinnace asks for whole ones, which it maps.
class ITensorHandleFactory {
 public:
  using FactoryId = std::string;
  static const FactoryId LegacyFactoryId;  ///< Stands for the workload factory.
  static const FactoryId DeferredFactoryId;

  virtual ~ITensorHandleFactory() = default;

  virtual const FactoryId& GetId() const = 0;

  virtual std::unique_ptr<ITensorHandle> CreateTensorHandle(const TensorInfo& info) const = 0;
  virtual std::unique_ptr<ITensorHandle> CreateTensorHandle(const TensorInfo& info,
                                                            DataLayout layout) const = 0;
  virtual std::unique_ptr<ITensorHandle> CreateTensorHandle(const TensorInfo& info,
                                                            bool /*managed*/) const {
    return CreateTensorHandle(info);
  }
  virtual std::unique_ptr<ITensorHandle> CreateTensorHandle(const TensorInfo& info,
                                                            DataLayout layout,
                                                            bool /*managed*/) const {
    return CreateTensorHandle(info, layout);
  }

  virtual bool SupportsSubTensors() const = 0;
  virtual std::unique_ptr<ITensorHandle> CreateSubTensorHandle(
      ITensorHandle& parent, const TensorShape& shape, const unsigned int* origin) const = 0;

  virtual bool SupportsMapUnmap() const { return true; }
  virtual bool SupportsInPlaceComputation() const { return false; }
  virtual MemorySourceFlags GetExportFlags() const { return 0; }
  virtual MemorySourceFlags GetImportFlags() const { return 0; }
  virtual std::vector<Capability> GetCapabilities(const IConnectableLayer* /*layer*/,
                                                  const IConnectableLayer* /*connected*/,
                                                  CapabilityClass /*kind*/) {
    return {};
  }
};

}  // namespace armnn

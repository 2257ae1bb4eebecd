#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "armnn/BackendOptions.hpp"
#include "armnn/INetwork.hpp"
#include "armnn/IProfiler.hpp"
#include "armnn/IWorkingMemHandle.hpp"
#include "armnn/Tensor.hpp"
#include "armnn/TypesUtils.hpp"
#include "armnn/backends/ICustomAllocator.hpp"
#include "armnn/backends/IMemoryOptimizerStrategy.hpp"
#include "armnn/backends/ITensorHandle.hpp"

namespace armnn {

struct INetworkProperties {
  INetworkProperties(MemorySource inputSource, MemorySource outputSource, bool profiling = false,
                     ProfilingDetailsMethod details = ProfilingDetailsMethod::Undefined,
                     bool externalMemoryManagement = false)
      : INetworkProperties(false, inputSource, outputSource, profiling, details,
                           externalMemoryManagement) {}
  INetworkProperties(bool async, MemorySource inputSource, MemorySource outputSource,
                     bool profiling = false,
                     ProfilingDetailsMethod details = ProfilingDetailsMethod::Undefined,
                     bool externalMemoryManagement = false)
      : m_ImportEnabled(inputSource != MemorySource::Undefined),
        m_ExportEnabled(outputSource != MemorySource::Undefined),
        m_AsyncEnabled(async),
        m_ProfilingEnabled(profiling),
        m_OutputNetworkDetailsMethod(details),
        m_InputSource(inputSource),
        m_OutputSource(outputSource),
        m_ExternalMemoryManagementEnabled(externalMemoryManagement) {}
  INetworkProperties(bool importEnabled = false, bool exportEnabled = false)
      : INetworkProperties(importEnabled ? MemorySource::Malloc : MemorySource::Undefined,
                           exportEnabled ? MemorySource::Malloc : MemorySource::Undefined) {}

  bool m_ImportEnabled;
  bool m_ExportEnabled;
  bool m_AsyncEnabled;
  bool m_ProfilingEnabled;
  ProfilingDetailsMethod m_OutputNetworkDetailsMethod;
  MemorySource m_InputSource;
  MemorySource m_OutputSource;
  bool m_ExternalMemoryManagementEnabled;
};

class IGpuAccTunedParameters;
using IGpuAccTunedParametersPtr = std::shared_ptr<IGpuAccTunedParameters>;

/// The older way to GpuAcc's TuningLevel and TuningFile.
class IGpuAccTunedParameters {
 public:
  enum class Mode { UseTunedParameters, UpdateTunedParameters };
  enum class TuningLevel { Rapid, Normal, Exhaustive };

  static IGpuAccTunedParameters* CreateRaw(Mode mode, TuningLevel level);
  static IGpuAccTunedParametersPtr Create(Mode mode, TuningLevel level);
  static void Destroy(IGpuAccTunedParameters* parameters);

  virtual void Load(const char* path) = 0;
  virtual void Save(const char* path) const = 0;

 protected:
  virtual ~IGpuAccTunedParameters() = default;
};

class IRuntime;
using IRuntimePtr = std::unique_ptr<IRuntime, void (*)(IRuntime*)>;

/// Holds networks by id and runs them. Any number of threads may use it.
class IRuntime {
 public:
  /// docs/migrating.md says what each does here.
  struct CreationOptions {
    struct ExternalProfilingOptions {
      bool m_EnableProfiling = false;
      bool m_TimelineEnabled = false;
      std::string m_OutgoingCaptureFile;
      std::string m_IncomingCaptureFile;
      bool m_FileOnly = false;
      std::uint32_t m_CapturePeriod = LOWEST_CAPTURE_PERIOD;
      std::string m_FileFormat = "binary";
    };

    IGpuAccTunedParametersPtr m_GpuAccTunedParameters;
    bool m_EnableGpuProfiling = false;
    std::string m_DynamicBackendsPath;
    bool m_ProtectedMode = false;
    std::map<BackendId, std::shared_ptr<ICustomAllocator>> m_CustomAllocatorMap;
    std::map<BackendId, std::shared_ptr<IMemoryOptimizerStrategy>> m_MemoryOptimizerStrategyMap;
    ExternalProfilingOptions m_ProfilingOptions;
    std::vector<BackendOptions> m_BackendOptions;
  };

  static IRuntime* CreateRaw(const CreationOptions& options);
  static IRuntimePtr Create(const CreationOptions& options);
  static void Destroy(IRuntime* runtime);

  virtual const IDeviceSpec& GetDeviceSpec() const = 0;

  Status LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network);
  virtual Status LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network, std::string& error,
                             const INetworkProperties& properties = {}) = 0;
  virtual Status UnloadNetwork(NetworkId id) = 0;

  virtual TensorInfo GetInputTensorInfo(NetworkId id, LayerBindingId binding) const = 0;
  virtual TensorInfo GetOutputTensorInfo(NetworkId id, LayerBindingId binding) const = 0;

  /// Each input and output must be given once, as a tensor or as an import. Wrong arguments throw,
  /// and a run that fails is logged. Runs of one network take turns.
  virtual Status EnqueueWorkload(NetworkId id, const InputTensors& inputs,
                                 const OutputTensors& outputs,
                                 const std::vector<ImportedInputId>& importedInputs = {},
                                 const std::vector<ImportedOutputId>& importedOutputs = {}) = 0;

  virtual std::unique_ptr<IWorkingMemHandle> CreateWorkingMemHandle(NetworkId id) = 0;
  virtual Status Execute(IWorkingMemHandle& memory, const InputTensors& inputs,
                         const OutputTensors& outputs,
                         const std::vector<ImportedInputId>& importedInputs = {},
                         const std::vector<ImportedOutputId>& importedOutputs = {}) = 0;

  /// The memory must last until it is cleared. That of a DmaBuf tensor holds the descriptor.
  virtual std::vector<ImportedInputId> ImportInputs(
      NetworkId id, const InputTensors& inputs, MemorySource source = MemorySource::Undefined) = 0;
  virtual std::vector<ImportedOutputId> ImportOutputs(
      NetworkId id, const OutputTensors& outputs,
      MemorySource source = MemorySource::Undefined) = 0;
  virtual void ClearImportedInputs(NetworkId id, const std::vector<ImportedInputId>& imports) = 0;
  virtual void ClearImportedOutputs(NetworkId id, const std::vector<ImportedOutputId>& imports) = 0;

  /// Null if there is no such network.
  virtual std::shared_ptr<IProfiler> GetProfiler(NetworkId id) const = 0;

  /// It is called only if the network was optimized with Debug.
  virtual void RegisterDebugCallback(NetworkId id, const DebugCallbackFunction& callback) = 0;

 protected:
  virtual ~IRuntime() = default;
};

}  // namespace armnn

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "armnn/Optional.hpp"
#include "armnn/Types.hpp"

namespace arm {
namespace pipe {

using armnn::EmptyOptional;
using armnn::Optional;
using ProfilingDynamicGuid = ProfilingGuid;
using ProfilingStaticGuid = ProfilingGuid;

struct CounterValue {
  CounterValue(std::uint16_t id, std::uint32_t value) : counterId(id), counterValue(value) {}

  std::uint16_t counterId;  ///< The backend's own.
  std::uint32_t counterValue;
};

struct Timestamp {
  std::uint64_t timestamp;
  std::vector<CounterValue> counterValues;
};

struct CounterStatus {
  CounterStatus(std::uint16_t backendId, std::uint16_t globalId, bool enabled, std::uint32_t period)
      : m_BackendCounterId(backendId),
        m_GlobalCounterId(globalId),
        m_Enabled(enabled),
        m_SamplingRateInMicroseconds(period) {}

  std::uint16_t m_BackendCounterId;
  std::uint16_t m_GlobalCounterId;
  bool m_Enabled;
  std::uint32_t m_SamplingRateInMicroseconds;
};

class IRegisterBackendCounters {
 public:
  virtual ~IRegisterBackendCounters() = default;

  virtual void RegisterCategory(const std::string& name) = 0;
  virtual std::uint16_t RegisterDevice(const std::string& name, std::uint16_t cores = 0,
                                       const Optional<std::string>& category = EmptyOptional()) = 0;
  virtual std::uint16_t RegisterCounterSet(
      const std::string& name, std::uint16_t count = 0,
      const Optional<std::string>& category = EmptyOptional()) = 0;

  /// Class 0 reports increases, and class 1 levels. It takes an id from `id` up for each of its
  /// cores, which default to its device's. Returns the highest global id so far.
  virtual std::uint16_t RegisterCounter(
      std::uint16_t id, const std::string& category, std::uint16_t counterClass,
      std::uint16_t interpolation, double multiplier, const std::string& name,
      const std::string& description, const Optional<std::string>& units = EmptyOptional(),
      const Optional<std::uint16_t>& cores = EmptyOptional(),
      const Optional<std::uint16_t>& device = EmptyOptional(),
      const Optional<std::uint16_t>& counterSet = EmptyOptional()) = 0;
};

class IProfilingGuidGenerator {
 public:
  virtual ~IProfilingGuidGenerator() = default;

  virtual ProfilingDynamicGuid NextGuid() = 0;
  virtual ProfilingStaticGuid GenerateStaticId(const std::string& text) = 0;
};

enum class ProfilingRelationshipType { RetentionLink, ExecutionLink, DataLink, LabelLink };

/// Pinnace never asks for a timeline, and drops what is sent all the same.
class ISendTimelinePacket {
 public:
  virtual ~ISendTimelinePacket() = default;

  virtual void Commit() {}
  virtual void SendTimelineEntityBinaryPacket(std::uint64_t /*guid*/) {}
  virtual void SendTimelineEventBinaryPacket(std::uint64_t /*time*/, int /*thread*/,
                                             std::uint64_t /*guid*/) {}
  virtual void SendTimelineEventClassBinaryPacket(std::uint64_t /*guid*/, std::uint64_t /*name*/) {}
  virtual void SendTimelineLabelBinaryPacket(std::uint64_t /*guid*/, const std::string& /*label*/) {
  }
  virtual void SendTimelineMessageDirectoryPackage() {}
  virtual void SendTimelineRelationshipBinaryPacket(ProfilingRelationshipType /*type*/,
                                                    std::uint64_t /*guid*/, std::uint64_t /*head*/,
                                                    std::uint64_t /*tail*/,
                                                    std::uint64_t /*attribute*/) {}
};

/// What a profiling context may ask of the runtime, from any thread.
class IBackendProfiling {
 public:
  virtual ~IBackendProfiling() = default;

  virtual std::unique_ptr<IRegisterBackendCounters> GetCounterRegistrationInterface(
      std::uint16_t highestGlobalId) = 0;
  virtual void ReportCounters(const std::vector<Timestamp>& reports) = 0;
  virtual CounterStatus GetCounterStatus(std::uint16_t id) = 0;
  virtual std::vector<CounterStatus> GetActiveCounters() = 0;
  virtual bool IsProfilingEnabled() const = 0;
  virtual IProfilingGuidGenerator& GetProfilingGuidGenerator() = 0;
  virtual std::unique_ptr<ISendTimelinePacket> GetSendTimelinePacket() = 0;
};

}  // namespace pipe
}  // namespace arm

// Where older releases have all of this.
namespace armnn {
namespace profiling {
using namespace arm::pipe;
}
}  // namespace armnn

#include "backends/counter_table.hpp"

#include <utility>

#include "basics/errors.hpp"
#include "network/layer.hpp"

namespace armnn::adapter {
namespace {

namespace pipe = arm::pipe;

class CounterRegistrar final : public pipe::IRegisterBackendCounters {
 public:
  CounterRegistrar(std::shared_ptr<CounterTable> table, std::uint16_t highest_global_id)
      : table_(std::move(table)), highest_global_id_(highest_global_id) {}

  // Pinnace has a category for as long as it has a counter, and has no sets.
  void RegisterCategory(const std::string& /*name*/) override {}
  std::uint16_t RegisterCounterSet(const std::string& /*name*/, std::uint16_t /*count*/,
                                   const Optional<std::string>& /*category*/) override {
    return ++set_count_;
  }

  std::uint16_t RegisterDevice(const std::string& /*name*/, std::uint16_t cores,
                               const Optional<std::string>& /*category*/) override {
    cores_of_device_.push_back(cores);
    return static_cast<std::uint16_t>(cores_of_device_.size() - 1);
  }

  std::uint16_t RegisterCounter(std::uint16_t id, const std::string& category,
                                std::uint16_t counterClass, std::uint16_t /*interpolation*/,
                                double multiplier, const std::string& name,
                                const std::string& description, const Optional<std::string>& units,
                                const Optional<std::uint16_t>& cores,
                                const Optional<std::uint16_t>& device,
                                const Optional<std::uint16_t>& /*counterSet*/) override {
    if (counterClass > 1 || multiplier == 0)
      fail("the counter '", name, "' needs a class of 0 or 1, and a multiplier other than 0");
    if (device && device.value() >= cores_of_device_.size())
      fail("the device of the counter '", name, "' is not registered");
    const std::uint16_t core_count =
        cores ? cores.value() : cores_of_device_[device ? device.value() : 0];
    CounterTable::Counter counter{
        category,          name,       description, units ? units.value() : "",
        counterClass == 0, multiplier, core_count};

    const std::lock_guard lock(table_->mutex);
    do {
      counter.ids.push_back(id);
      if (table_->cells.contains(id++)) fail("the counter '", name, "' has an id that is taken");
    } while (counter.ids.size() < core_count);
    for (const std::uint16_t own : counter.ids) {
      table_->cells.emplace(
          own, CounterTable::Cell{table_->counters.size(), {own, ++highest_global_id_, false, 0}});
    }
    table_->counters.push_back(std::move(counter));
    return highest_global_id_;
  }

 private:
  std::shared_ptr<CounterTable> table_;
  std::uint16_t highest_global_id_;
  std::uint16_t set_count_ = 0;
  std::vector<std::uint16_t> cores_of_device_{0};  ///< The id 0 is that of no device.
};

class ProfilingService final : public pipe::IBackendProfiling, pipe::IProfilingGuidGenerator {
 public:
  explicit ProfilingService(std::shared_ptr<CounterTable> table) : table_(std::move(table)) {}

  std::unique_ptr<pipe::IRegisterBackendCounters> GetCounterRegistrationInterface(
      std::uint16_t highestGlobalId) override {
    return std::make_unique<CounterRegistrar>(table_, highestGlobalId);
  }

  void ReportCounters(const std::vector<pipe::Timestamp>& reports) override {
    table_->record(reports);
  }

  pipe::CounterStatus GetCounterStatus(std::uint16_t id) override {
    const std::lock_guard lock(table_->mutex);
    if (!table_->cells.contains(id)) fail("no counter has the id ", id);
    return table_->cells.at(id).status;
  }

  std::vector<pipe::CounterStatus> GetActiveCounters() override {
    const std::lock_guard lock(table_->mutex);
    std::vector<pipe::CounterStatus> active;
    for (const auto& [id, cell] : table_->cells) {
      if (cell.status.m_Enabled) active.push_back(cell.status);
    }
    return active;
  }

  bool IsProfilingEnabled() const override { return table_->is_profiling; }
  pipe::IProfilingGuidGenerator& GetProfilingGuidGenerator() override { return *this; }
  std::unique_ptr<pipe::ISendTimelinePacket> GetSendTimelinePacket() override {
    return std::make_unique<pipe::ISendTimelinePacket>();
  }

 private:
  pipe::ProfilingGuid NextGuid() override { return LayerSpec::new_guid(); }

  /// The top bit keeps it apart from the others.
  pipe::ProfilingGuid GenerateStaticId(const std::string& words) override {
    return std::hash<std::string>()(words) | std::uint64_t{1} << 63;
  }

  std::shared_ptr<CounterTable> table_;
};

}  // namespace

void CounterTable::record(const std::vector<pipe::Timestamp>& reports) {
  const std::lock_guard lock(mutex);
  for (const pipe::Timestamp& report : reports) {
    for (const auto& [id, value] : report.counterValues) {
      if (!cells.contains(id)) fail("no counter has the id ", id);
      Cell& cell = cells.at(id);
      const Counter& counter = counters[cell.counter];
      cell.value = (counter.reports_increases ? cell.value : 0) + counter.multiplier * value;
    }
  }
}

std::unique_ptr<pipe::IBackendProfiling> profiling_service(std::shared_ptr<CounterTable> table) {
  return std::make_unique<ProfilingService>(std::move(table));
}

}  // namespace armnn::adapter

#include "backends/counters.hpp"

#include <algorithm>

#include "backends/logged.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {

BackendCounters::BackendCounters(IBackendInternal& backend,
                                 const IRuntime::CreationOptions& options)
    : table_(std::make_shared<CounterTable>()),
      service_(profiling_service(table_)),
      context_(backend.CreateBackendProfilingContext(options, service_)) {
  constexpr std::uint16_t kHighestIdOfArmNN = 4;
  if (context_) context_->RegisterCounters(kHighestIdOfArmNN);
  const std::lock_guard lock(table_->mutex);
  for (const CounterTable::Counter& each : table_->counters) {
    counters_.push_back({each.category.c_str(), each.name.c_str(), each.unit.c_str(),
                         each.description.c_str(), each.reports_increases ? 1U : 0U, each.cores});
  }
  for (const pn_counter& counter : counters_) list_.push_back(&counter);
  list_.push_back(nullptr);
}

void BackendCounters::read(std::size_t index, double* values) {
  const std::lock_guard lock(mutex_);
  logging_failure("ReportCounterValues", [&] {
    if (context_) table_->record(context_->ReportCounterValues());
  });
  const std::lock_guard table_lock(table_->mutex);
  for (const std::uint16_t id : table_->counters[index].ids) *values++ = table_->cells.at(id).value;
}

void BackendCounters::select(const std::uint8_t* selected, std::uint64_t period_ns) {
  if (!context_) return;
  const std::lock_guard lock(mutex_);
  const auto period =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(period_ns / 1000, UINT32_MAX));
  std::unique_lock table_lock(table_->mutex);
  std::vector<std::uint16_t> ids;
  for (const auto& [id, cell] : table_->cells) {
    if (period_ns != 0 && cell.counter < counters_.size() && selected[cell.counter] != 0)
      ids.push_back(id);
  }
  table_lock.unlock();
  if (const auto refusal = context_->ActivateCounters(period, ids))
    throw BackendProfilingException(refusal.value());

  table_lock.lock();
  for (auto& [id, cell] : table_->cells) {
    cell.status.m_Enabled = std::ranges::binary_search(ids, id);
    cell.status.m_SamplingRateInMicroseconds = cell.status.m_Enabled ? period : 0;
  }
  table_lock.unlock();
  is_sampled_ = !ids.empty();
  switch_profiling();
}

void BackendCounters::add_watchers(int change) {
  const std::lock_guard lock(mutex_);
  watchers_ += change;
  switch_profiling();
}

void BackendCounters::switch_profiling() {
  const bool is_on = is_sampled_ || watchers_ > 0;
  if (table_->is_profiling.exchange(is_on) == is_on || !context_) return;
  logging_failure("EnableProfiling", [&] { context_->EnableProfiling(is_on); });
}

}  // namespace armnn::adapter

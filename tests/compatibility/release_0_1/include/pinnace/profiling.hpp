#pragma once
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include "pinnace/export.hpp"
namespace pinnace {
struct CounterInfo {
  std::string category;
  std::string name;
  std::string unit;
  std::string description;
  bool is_cumulative = true;
  std::size_t cores = 0;
  std::string id() const { return category + '/' + name; }
  bool operator==(const CounterInfo&) const = default;
};
class PINNACE_API Counter {
 public:
  explicit Counter(CounterInfo info);
  Counter(const Counter&) = default;
  Counter& operator=(const Counter&) = default;
  void add(double amount = 1, std::size_t core = 0) const;
  void set(double value, std::size_t core = 0) const;

 private:
  class PINNACE_HIDDEN Impl;
  std::shared_ptr<Impl> impl_;
};
PINNACE_API std::vector<CounterInfo> counters();
PINNACE_API std::vector<double> read_counter(std::string_view id);
struct TraceOptions {
  std::filesystem::path stream;
  std::size_t most_events = 1'000'000;
};
class PINNACE_API Trace {
 public:
  explicit Trace(const TraceOptions& options = {});
  Trace(Trace&& other) noexcept;
  Trace& operator=(Trace&& other) noexcept;
  ~Trace();
  void sample(const std::vector<std::string>& counter_ids, std::chrono::microseconds period);
  void stop();
  std::string json() const;
  void save(const std::filesystem::path& path) const;

 private:
  class PINNACE_HIDDEN Impl;
  std::shared_ptr<Impl> impl_;
};
PINNACE_API bool is_profiling() noexcept;
PINNACE_API void add_trace_event(std::string_view name, std::chrono::steady_clock::time_point start,
                                 std::chrono::steady_clock::time_point end);
}  // namespace pinnace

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

/// A number that the runtime, a backend or the application keeps. Its id is "category/name".
struct CounterInfo {
  std::string category;  ///< It has no '/'.
  std::string name;
  std::string unit;
  std::string description;
  bool is_cumulative = true;  ///< Whether it is a total so far, and not a level.
  std::size_t cores = 0;      ///< It has a value for each. With 0 it has a single one.

  std::string id() const { return category + '/' + name; }
  bool operator==(const CounterInfo&) const = default;
};

/// A counter of the application's, which is registered for as long as a copy of it lives. It starts
/// at 0, and any number of threads may use it.
class PINNACE_API Counter {
 public:
  /// Throws if the id is taken.
  explicit Counter(CounterInfo info);

  // There are no moves, so that no Counter is ever empty.
  Counter(const Counter&) = default;
  Counter& operator=(const Counter&) = default;

  void add(double amount = 1, std::size_t core = 0) const;
  void set(double value, std::size_t core = 0) const;

 private:
  class PINNACE_HIDDEN Impl;
  std::shared_ptr<Impl> impl_;
};

/// All that are registered now. A plugin's are while a registry or a program has it.
PINNACE_API std::vector<CounterInfo> counters();

/// The values that a counter has now.
PINNACE_API std::vector<double> read_counter(std::string_view id);

struct TraceOptions {
  /// A file or a pipe, to which events are written as they come, and then not kept.
  std::filesystem::path stream;

  /// The most that are kept, or that wait for the stream. Later ones are only counted.
  std::size_t most_events = 1'000'000;
};

/// A timeline of all that the library does in this process, in any thread, from its making until
/// it stops. Profiling is on while any is going. Any number of threads may use it.
class PINNACE_API Trace {
 public:
  explicit Trace(const TraceOptions& options = {});

  Trace(Trace&& other) noexcept;
  Trace& operator=(Trace&& other) noexcept;
  ~Trace();

  /// Samples these counters into the trace, in place of any others: now, once in each `period`, and
  /// when sampling ends. A period of 0 ends it. If a backend refuses, this throws its message, and
  /// nothing is sampled.
  void sample(const std::vector<std::string>& counter_ids, std::chrono::microseconds period);

  /// Ends the trace and its stream. Throws if the stream could not be written.
  void stop();

  /// The events that it keeps, in the JSON format of Chrome's traces.
  std::string json() const;

  /// Writes that. A failure leaves an old file as it was.
  void save(const std::filesystem::path& path) const;

 private:
  class PINNACE_HIDDEN Impl;
  std::shared_ptr<Impl> impl_;
};

/// Whether a Trace is going.
PINNACE_API bool is_profiling() noexcept;

/// Puts some work of the calling thread on the timeline, if profiling is on.
PINNACE_API void add_trace_event(std::string_view name, std::chrono::steady_clock::time_point start,
                                 std::chrono::steady_clock::time_point end);

}  // namespace pinnace

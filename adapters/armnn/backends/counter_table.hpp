#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "armnn/backends/profiling/IBackendProfiling.hpp"

namespace armnn::adapter {

/// What a backend has registered and reported.
struct CounterTable {
  struct Counter {
    std::string category, name, description, unit;
    bool reports_increases;
    double multiplier;
    std::uint16_t cores;
    std::vector<std::uint16_t> ids;  ///< The backend's own: one, or one for each core.
  };

  struct Cell {
    std::size_t counter;
    arm::pipe::CounterStatus status;
    double value = 0;
  };

  /// It takes the lock itself.
  void record(const std::vector<arm::pipe::Timestamp>& reports);

  std::atomic<bool> is_profiling = false;
  std::mutex mutex;  ///< Guards the rest, and is never held in a call to the backend.
  std::deque<Counter> counters;
  std::map<std::uint16_t, Cell> cells;  ///< By id.
};

/// What the backend is given, through which to fill `table`.
std::unique_ptr<arm::pipe::IBackendProfiling> profiling_service(
    std::shared_ptr<CounterTable> table);

}  // namespace armnn::adapter

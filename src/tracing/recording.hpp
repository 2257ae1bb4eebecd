#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tracing/events.hpp"

namespace pinnace::tracing {

/// The events that one trace holds. Any number of threads may use it.
class Recording {
 public:
  using Batches = std::vector<std::shared_ptr<const Batch>>;

  explicit Recording(std::size_t most_events) : most_events_(most_events) {}

  /// Keeps all of it, or else counts it as dropped.
  void add(const std::shared_ptr<const Batch>& batch) noexcept;

  /// Empties it, which makes room again.
  Batches take();

  std::size_t dropped() const;
  std::string json() const;

 private:
  mutable std::mutex mutex_;
  Batches batches_;
  std::size_t most_events_;
  std::size_t events_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace pinnace::tracing

// The end of an asynchronous execution, or the signal of a sync fence.
#pragma once

#include <future>
#include <utility>

#include "failure.hpp"

namespace pinnace::nnapi {

class Event {
 public:
  /// If the result is that of std::async, the event's destructor waits for it.
  explicit Event(std::shared_future<Result> result) : result_(std::move(result)) {}

  /// It keeps a duplicate of the descriptor.
  explicit Event(int fence);

  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  /// Any number of threads may wait.
  Result wait() const;

  /// It does not wait.
  bool has_failed() const;

  /// The caller owns the result. Fails unless the event is a fence.
  int duplicate_fence() const;

 private:
  std::shared_future<Result> result_;
  int fence_ = -1;
};

}  // namespace pinnace::nnapi

struct ANeuralNetworksEvent : pinnace::nnapi::Handle<const pinnace::nnapi::Event> {};

#include "tracing/recording.hpp"

#include <new>
#include <utility>

namespace pinnace::tracing {

void Recording::add(const std::shared_ptr<const Batch>& batch) noexcept {
  const std::size_t count = batch->events.size();
  const std::lock_guard lock(mutex_);
  if (count > most_events_ - events_) {
    dropped_ += count;
    return;
  }
  try {
    batches_.push_back(batch);
    events_ += count;
  } catch (const std::bad_alloc&) {
    dropped_ += count;
  }
}

Recording::Batches Recording::take() {
  const std::lock_guard lock(mutex_);
  events_ = 0;
  return std::exchange(batches_, {});
}

std::size_t Recording::dropped() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

std::string Recording::json() const {
  std::unique_lock lock(mutex_);
  const Batches batches = batches_;
  lock.unlock();  // So that no run waits for the writing.
  JsonWriter writer;
  for (const auto& batch : batches) writer.add(*batch);
  writer.finish(dropped());
  return writer.take();
}

}  // namespace pinnace::tracing

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tracing/label.hpp"

namespace pinnace::tracing {

using Clock = std::chrono::steady_clock;
using Labels = std::shared_ptr<const std::vector<Label>>;

/// A row of the timeline: a thread's id, or a number that stands for a part of a device.
using Track = int;

Track this_thread_track();

/// The same name always gives the same track.
Track named_track(std::string_view name);

struct Event {
  std::size_t label;  ///< Among those of its batch.
  Track track;
  Clock::time_point start;
  Clock::time_point end;
};

/// Events of one kind, such as the steps of one run.
struct Batch {
  enum class Kind : char { interval = 'X', sample = 'C', instant = 'i' };  // As Chrome's "ph".

  /// One event, which for the default `kind` lasts until `end`.
  static Batch of(Label label, Track track, Clock::time_point start, Clock::time_point end,
                  Kind kind = Kind::interval);

  /// One of no length, now.
  static Batch of(Label label, Kind kind);

  Labels labels;
  std::vector<Event> events;
  Kind kind = Kind::interval;
};

/// Writes a trace as a JSON array, a piece at a time. Viewers open one that lacks its end.
class JsonWriter {
 public:
  void add(const Batch& batch);

  /// Says how many events are missing, if any are, and ends the array.
  void finish(std::size_t dropped);

  /// What has been written since the last call.
  std::string take() { return std::exchange(text_, {}); }

 private:
  void begin_event(int process, Track track);

  std::string text_ = "[";
  bool is_first_ = true;
  std::vector<Track> known_tracks_;
};

}  // namespace pinnace::tracing

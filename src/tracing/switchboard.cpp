#include "tracing/switchboard.hpp"

#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "tracing/fork_safe.hpp"
#include "tracing/recording.hpp"

namespace pinnace::tracing {

struct Listener::Line {
  /// It looks at the switch itself, so it ends up right however the threads that flip it race.
  void catch_up() {
    const std::lock_guard lock(mutex);
    if (hear && has_heard_on != is_on()) hear(has_heard_on = !has_heard_on);
  }

  std::recursive_mutex mutex;
  std::function<void(bool)> hear;  ///< Empty once the Listener has ended.
  bool has_heard_on = false;
};

namespace {

std::atomic<int> recordings_connected = 0;

struct Board {
  /// A child has none of the threads of its parent's traces.
  void after_fork() {
    recordings.clear();
    recordings_connected = 0;
    traces_going = 0;
  }

  std::vector<Recording*> recordings;
  std::vector<std::shared_ptr<Listener::Line>> lines;
};

/// A listener may record, so the board is not locked meanwhile.
void tell_listeners() noexcept try {
  const auto lines = ForkSafe<Board>()->lines;
  for (const auto& line : lines) line->catch_up();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they catch up the next time.
}

}  // namespace

bool is_recording() noexcept { return recordings_connected != 0; }

void record(Batch batch) noexcept try {
  const auto shared = std::make_shared<const Batch>(std::move(batch));
  const ForkSafe<Board> board;
  for (Recording* recording : board->recordings) recording->add(shared);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
}

void connect(Recording& recording) {
  ForkSafe<Board>()->recordings.push_back(&recording);
  ++recordings_connected;
  ++traces_going;
  tell_listeners();
}

void disconnect(Recording& recording) noexcept {
  --traces_going;
  tell_listeners();
  std::erase(ForkSafe<Board>()->recordings, &recording);
  --recordings_connected;
}

Listener::Listener(std::function<void(bool)> hear) : line_(std::make_shared<Line>()) {
  line_->hear = std::move(hear);
  ForkSafe<Board>()->lines.push_back(line_);
  line_->catch_up();
}

Listener::~Listener() {
  std::erase(ForkSafe<Board>()->lines, line_);
  const std::lock_guard lock(line_->mutex);
  line_->hear = nullptr;
}

void Span::finish() noexcept try {
  const Clock::time_point end = Clock::now();
  record(Batch::of(std::move(*label_), this_thread_track(), start_, end));
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as in record().
}

}  // namespace pinnace::tracing

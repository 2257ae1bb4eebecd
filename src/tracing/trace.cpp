#include <unistd.h>

#include <mutex>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "base/replace_file.hpp"
#include "pinnace/profiling.hpp"
#include "tracing/sampler.hpp"
#include "tracing/stream.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {

class Trace::Impl {
 public:
  explicit Impl(const TraceOptions& options) : recording_(options.most_events) {
    if (!options.stream.empty()) stream_.emplace(options.stream, recording_);
    tracing::connect(recording_);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { stop_recording(); }

  static std::shared_ptr<Impl> make(const TraceOptions& options) {
    // The child of a fork has none of its threads, and may find its locks held.
    const auto release = [](const Impl* self) {
      if (!self->is_inherited()) delete self;
    };
    return {new Impl(options), release};
  }

  /// Calls `work` with the Impl of `trace`, as the body of one of its public functions.
  template <class Work>
  static decltype(auto) enter(const Trace& trace, const Work& work) {
    if (!trace.impl_) fail(ErrorCode::invalid_argument, "the trace has been moved from");
    if (trace.impl_->is_inherited()) {
      fail(ErrorCode::invalid_argument, "the trace belongs to the parent of this process");
    }
    const std::lock_guard lock(trace.impl_->mutex_);
    return at_api_boundary([&] { return work(*trace.impl_); });
  }

  /// Whether this is the child of a fork, in which it has never been going.
  bool is_inherited() const { return process_ != ::getpid(); }

  void sample(std::span<const std::string> ids, std::chrono::microseconds period) {
    constexpr std::chrono::microseconds kShortest{100};
    constexpr std::chrono::microseconds kLongest = std::chrono::hours(24);
    if (period.count() != 0 && (period < kShortest || period > kLongest)) {
      fail(ErrorCode::invalid_argument,
           "the period is {} microseconds, and must be 0 or from {} to a day", period.count(),
           kShortest.count());
    }
    sampler_.reset();
    if (period.count() == 0 || ids.empty()) return;
    if (!is_going_) fail(ErrorCode::invalid_argument, "the trace has stopped");
    sampler_.emplace(ids, period, recording_);
  }

  void stop() {
    if (stop_recording() && stream_) stream_->finish();
  }

  std::string json() const {
    if (stream_) fail(ErrorCode::invalid_argument, "the trace is streamed, and keeps no events");
    return recording_.json();
  }

 private:
  /// Returns whether it was going.
  bool stop_recording() noexcept {
    sampler_.reset();
    if (is_going_) tracing::disconnect(recording_);
    return std::exchange(is_going_, false);
  }

  pid_t process_ = ::getpid();
  std::mutex mutex_;
  bool is_going_ = true;
  tracing::Recording recording_;
  std::optional<tracing::Stream> stream_;
  std::optional<tracing::Sampler> sampler_;
};

Trace::Trace(const TraceOptions& options)
    : impl_(at_api_boundary([&] { return Impl::make(options); })) {}

Trace::Trace(Trace&& other) noexcept = default;
Trace& Trace::operator=(Trace&& other) noexcept = default;
Trace::~Trace() = default;

void Trace::sample(const std::vector<std::string>& counter_ids, std::chrono::microseconds period) {
  Impl::enter(*this, [&](Impl& self) { self.sample(counter_ids, period); });
}

void Trace::stop() {
  if (impl_ && impl_->is_inherited()) return;
  Impl::enter(*this, [](Impl& self) { self.stop(); });
}

std::string Trace::json() const {
  return Impl::enter(*this, [](const Impl& self) { return self.json(); });
}

void Trace::save(const std::filesystem::path& path) const {
  if (path.empty()) fail(ErrorCode::unwritable_file, "the path to write to is empty");
  const std::string text = json();
  const Bytes bytes = Bytes().share(std::as_bytes(std::span(text)));
  const auto describe = [&] { return path.c_str(); };
  at_api_boundary([&] { with_context(describe, [&] { replace_file(path, {&bytes, 1}); }); });
}

bool is_profiling() noexcept { return tracing::is_on(); }

void add_trace_event(std::string_view name, std::chrono::steady_clock::time_point start,
                     std::chrono::steady_clock::time_point end) {
  if (!tracing::is_on()) return;
  at_api_boundary([&] {
    tracing::record(
        tracing::Batch::of({"application", name}, tracing::this_thread_track(), start, end));
  });
}

}  // namespace pinnace

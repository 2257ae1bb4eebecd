#include "tracing/events.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "tracing/fork_safe.hpp"
#include "tracing/quoting.hpp"

namespace pinnace::tracing {
namespace {

/// Linux gives no thread an id as high as this.
constexpr Track kFirstNamedTrack = 1 << 22;

struct TrackNames : std::vector<std::string> {};

double microseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

}  // namespace

Track this_thread_track() { return static_cast<Track>(::syscall(SYS_gettid)); }

Track named_track(std::string_view name) {
  const ForkSafe<TrackNames> names;
  auto found = std::ranges::find(*names, name);
  if (found == names->end()) found = names->emplace(found, name);
  return kFirstNamedTrack + static_cast<Track>(found - names->begin());
}

Batch Batch::of(Label label, Track track, Clock::time_point start, Clock::time_point end,
                Kind kind) {
  const auto labels = std::make_shared<std::vector<Label>>();
  labels->push_back(std::move(label));
  return {labels, {{0, track, start, std::max(start, end)}}, kind};
}

Batch Batch::of(Label label, Kind kind) {
  const Clock::time_point now = Clock::now();
  return of(std::move(label), this_thread_track(), now, now, kind);
}

void JsonWriter::add(const Batch& batch) {
  const int process = ::getpid();
  const auto out = std::back_inserter(text_);
  for (const auto& [label, track, start, end] : batch.events) {
    if (track >= kFirstNamedTrack && std::ranges::count(known_tracks_, track) == 0) {
      known_tracks_.push_back(track);
      begin_event(process, track);
      fmt::format_to(out, R"("ph":"M","name":"thread_name","args":{{"name":{}}}}})",
                     in_quotes(ForkSafe<TrackNames>()->at(track - kFirstNamedTrack)));
    }
    begin_event(process, track);
    fmt::format_to(out, R"("ph":"{}","ts":{:.3f},)", static_cast<char>(batch.kind),
                   microseconds(start.time_since_epoch()));
    if (batch.kind == Batch::Kind::interval) {
      fmt::format_to(out, R"("dur":{:.3f},)", microseconds(end - start));
    }
    text_.append((*batch.labels)[label].json()).push_back('}');
  }
}

void JsonWriter::finish(std::size_t dropped) {
  if (dropped != 0) {
    add(Batch::of(Label("trace", "events were dropped").with("count", static_cast<double>(dropped)),
                  Batch::Kind::instant));
  }
  text_.append("\n]\n");
}

void JsonWriter::begin_event(int process, Track track) {
  fmt::format_to(std::back_inserter(text_), "{}\n{{\"pid\":{},\"tid\":{},",
                 std::exchange(is_first_, false) ? "" : ",", process, track);
}

}  // namespace pinnace::tracing

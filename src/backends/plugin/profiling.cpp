#include "backends/plugin/profiling.hpp"

#include <algorithm>
#include <map>
#include <new>
#include <tuple>
#include <utility>

#include "base/errors.hpp"
#include "tracing/fork_safe.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace::plugin_host {
namespace {

std::string text_or(const char* text, const char* otherwise) { return text ? text : otherwise; }

std::uint64_t nanoseconds_now() {
  return std::chrono::nanoseconds(tracing::Clock::now().time_since_epoch()).count();
}

void add_plugin_event(void* context, const pn_timed_event* event) noexcept try {
  if (!tracing::is_recording()) return;
  const char* backend = static_cast<const pn_backend*>(context)->name;
  tracing::Label label("plugin", text_or(event->name, ""));
  label.with("backend", backend);
  if (event->layer != nullptr) label.with("layers", std::vector<std::string>{event->layer});
  const tracing::Track track =
      event->track == nullptr ? tracing::this_thread_track()
                              : tracing::named_track(fmt::format("{}: {}", backend, event->track));
  const auto time = [](std::uint64_t count) {
    return tracing::Clock::time_point(std::chrono::nanoseconds(count & INT64_MAX));
  };
  tracing::record(
      tracing::Batch::of(std::move(label), track, time(event->start), time(event->end)));
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as in tracing::record.
}

std::vector<CounterInfo> infos_of(const pn_backend& backend) {
  std::vector<CounterInfo> infos;
  for (const pn_counter* const* each = backend.counters; *each != nullptr; ++each) {
    const pn_counter& counter = **each;
    infos.push_back({text_or(counter.category, backend.name), text_or(counter.name, ""),
                     text_or(counter.unit, ""), text_or(counter.description, ""),
                     counter.is_cumulative != 0, counter.cores});
  }
  return infos;
}

/// The plugin hears of what all traces together sample, at the shortest period of any.
class PluginCounters final : public tracing::CounterSet {
 public:
  explicit PluginCounters(Plugin plugin)
      : CounterSet(infos_of(plugin.functions)), plugin_(std::move(plugin)) {}

  void read(std::size_t index, std::span<double> values) const override {
    const auto turn = plugin_.take_turn();
    plugin_.functions.read_counter(plugin_.functions.context, index, values.data());
  }

  void begin_sampling(std::span<const std::size_t> indices,
                      std::chrono::microseconds period) const override {
    const std::lock_guard lock(mutex_);
    requests_.push_back({indices, period});
    if (const auto fault = tell_plugin()) {
      requests_.pop_back();
      fail(ErrorCode::backend_failed, "the backend '{}' refuses to be sampled: {}",
           plugin_.functions.name, fault->reason);
    }
  }

  void end_sampling(std::span<const std::size_t> indices) const override {
    const std::lock_guard lock(mutex_);
    std::erase_if(requests_,
                  [&](const Request& each) { return each.indices.data() == indices.data(); });
    tell_plugin();  // If it refuses to do less, it only counts in vain.
  }

 private:
  struct Request {
    std::span<const std::size_t> indices;
    std::chrono::nanoseconds period;
  };

  std::optional<Fault> tell_plugin() const {
    if (plugin_.functions.select_counters == nullptr) return std::nullopt;
    std::ranges::fill(is_selected_, 0);
    std::chrono::nanoseconds period{};
    for (const Request& request : requests_) {
      for (const std::size_t index : request.indices) is_selected_[index] = 1;
      if (period.count() == 0 || request.period < period) period = request.period;
    }
    return plugin_.call(plugin_.functions.select_counters, plugin_.functions.context,
                        is_selected_.data(), static_cast<std::uint64_t>(period.count()));
  }

  Plugin plugin_;
  mutable std::mutex mutex_;
  mutable std::vector<Request> requests_;
  mutable std::vector<std::uint8_t> is_selected_ = std::vector<std::uint8_t>(infos().size());
};

/// By a plugin's name, context and list of counters.
struct CountersOfPlugins : std::map<std::tuple<std::string, const void*, const void*>,
                                    std::weak_ptr<const PluginCounters>> {};

}  // namespace

pn_profiler profiler_for(const pn_backend& backend) {
  return {const_cast<pn_backend*>(&backend), nanoseconds_now, add_plugin_event};
}

std::shared_ptr<const tracing::CounterSet> counters_of(const Plugin& plugin) {
  if (plugin.functions.counters == nullptr) return nullptr;
  if (plugin.functions.read_counter == nullptr) {
    fail(ErrorCode::invalid_argument, "it has counters, and lacks the function 'read_counter'");
  }
  // Registries share them, or one's selection would undo another's.
  const pn_backend& backend = plugin.functions;
  const tracing::ForkSafe<CountersOfPlugins> known;
  std::erase_if(*known, [](const auto& entry) { return entry.second.expired(); });
  auto& entry =
      (*known)[{backend.name, backend.context, static_cast<const void*>(backend.counters)}];
  auto counters = entry.lock();
  if (!counters) entry = counters = std::make_shared<const PluginCounters>(plugin);
  return counters;
}

}  // namespace pinnace::plugin_host

#include "tracing/counters.hpp"

#include <algorithm>
#include <atomic>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "tracing/built_in_counters.hpp"
#include "tracing/fork_safe.hpp"

namespace pinnace {
namespace tracing {
namespace {

constexpr std::size_t kMostCores = 4096;

struct Sets : std::vector<std::weak_ptr<const CounterSet>> {
  Sets() { push_back(built_in_counters()); }
};

/// Each id once, oldest first. The caller lets go of them only when the sets are unlocked, since
/// the last owner of a plugin's set unloads the plugin.
void list_counters(const Sets& sets, std::vector<CounterRef>& refs,
                   std::vector<std::shared_ptr<const CounterSet>>& held) {
  held.reserve(sets.size());
  for (const auto& weak : sets) {
    const auto& set = held.emplace_back(weak.lock());
    for (std::size_t index = 0; set && index < set->infos().size(); ++index) {
      const std::string id = set->infos()[index].id();
      std::erase_if(refs, [&](const CounterRef& older) { return older.info().id() == id; });
      refs.push_back({set, index});
    }
  }
}

std::vector<CounterRef> all_counters() {
  std::vector<CounterRef> refs;
  std::vector<std::shared_ptr<const CounterSet>> held;
  list_counters(*ForkSafe<Sets>(), refs, held);
  return refs;
}

std::size_t value_count(const CounterInfo& info) { return std::max<std::size_t>(info.cores, 1); }

}  // namespace

CounterSet::CounterSet(std::vector<CounterInfo> infos) : infos_(std::move(infos)) {
  constexpr ErrorCode kCode = ErrorCode::invalid_argument;
  std::set<std::string> ids;
  for (const CounterInfo& info : infos_) {
    if (info.name.empty() || info.category.empty() ||
        info.category.find('/') != std::string::npos) {
      fail(kCode, "the counter '{}' needs a name, and a category with no '/'", info.id());
    }
    if (info.cores > kMostCores) {
      fail(kCode, "the counter '{}' has {} cores, past the limit of {}", info.id(), info.cores,
           kMostCores);
    }
    if (!ids.insert(info.id()).second) fail(kCode, "the counter '{}' is listed twice", info.id());
  }
}

void register_counters(const std::shared_ptr<const CounterSet>& set, IfTaken if_taken) {
  std::vector<CounterRef> others;
  std::vector<std::shared_ptr<const CounterSet>> held;
  const ForkSafe<Sets> sets;
  std::erase_if(*sets, [&](const auto& weak) {
    const bool is_this_set = !weak.owner_before(set) && !set.owner_before(weak);
    return weak.expired() || is_this_set;
  });
  if (if_taken == IfTaken::fail) list_counters(*sets, others, held);
  for (const CounterRef& other : others) {
    const std::string id = other.info().id();
    if (std::ranges::count(set->infos(), id, &CounterInfo::id) == 0) continue;
    fail(ErrorCode::invalid_argument, "there is a counter '{}' already", id);
  }
  sets->push_back(set);
}

std::vector<double> CounterRef::read() const {
  std::vector<double> values(value_count(info()));
  set->read(index, values);
  return values;
}

CounterRef find_counter(std::string_view id) {
  std::vector<std::string> ids;
  for (const CounterRef& ref : all_counters()) {
    if (ids.emplace_back(ref.info().id()) == id) return ref;
  }
  fail(ErrorCode::invalid_argument, "unknown counter '{}'; the known ones are {}", id, join(ids));
}

}  // namespace tracing

class Counter::Impl final : public tracing::CounterSet {
 public:
  explicit Impl(CounterInfo info)
      : CounterSet({std::move(info)}), values_(tracing::value_count(infos().front())) {}

  void read(std::size_t /*index*/, std::span<double> values) const override {
    std::ranges::copy(values_, values.begin());
  }

  std::atomic<double>& value(std::size_t core) {
    if (core < values_.size()) return values_[core];
    fail(ErrorCode::invalid_argument, "the counter '{}' has no core {}", infos().front().id(),
         core);
  }

 private:
  std::vector<std::atomic<double>> values_;
};

Counter::Counter(CounterInfo info) {
  at_api_boundary([&] {
    impl_ = std::make_shared<Impl>(std::move(info));
    tracing::register_counters(impl_, tracing::IfTaken::fail);
  });
}

void Counter::add(double amount, std::size_t core) const { impl_->value(core) += amount; }

void Counter::set(double value, std::size_t core) const { impl_->value(core) = value; }

std::vector<CounterInfo> counters() {
  return at_api_boundary([] {
    std::vector<CounterInfo> infos;
    for (const tracing::CounterRef& ref : tracing::all_counters()) infos.push_back(ref.info());
    return infos;
  });
}

std::vector<double> read_counter(std::string_view id) {
  return at_api_boundary([&] { return tracing::find_counter(id).read(); });
}

}  // namespace pinnace

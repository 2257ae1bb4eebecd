#include "tracing/sampler.hpp"

#include <algorithm>
#include <map>
#include <new>
#include <utility>

#include "base/text.hpp"

namespace pinnace::tracing {
namespace {

/// The format has no place for these facts in a sample.
Batch introduction_of(const CounterInfo& info) {
  return Batch::of(Label("counter", info.id())
                       .with("unit", info.unit)
                       .with("description", info.description)
                       .with("kind", info.is_cumulative ? "cumulative" : "level"),
                   Batch::Kind::instant);
}

Batch sample_of(const CounterRef& counter) {
  const std::vector<double> values = counter.read();
  Label label("counter", counter.info().id());
  for (std::size_t core = 0; core < values.size(); ++core) {
    label.with(counter.info().cores == 0 ? "value" : fmt::format("core {}", core), values[core]);
  }
  return Batch::of(std::move(label), Batch::Kind::sample);
}

}  // namespace

Sampler::Selection::Selection(std::shared_ptr<const CounterSet> set,
                              std::vector<std::size_t> indices, std::chrono::microseconds period)
    : set_(std::move(set)), indices_(std::move(indices)) {
  set_->begin_sampling(indices_, period);
}

Sampler::Sampler(std::span<const std::string> ids, std::chrono::microseconds period,
                 Recording& recording)
    : recording_(recording) {
  std::map<std::shared_ptr<const CounterSet>, std::vector<std::size_t>> by_owner;
  for (const std::string& id : ids) {
    const CounterRef counter = find_counter(id);
    std::vector<std::size_t>& indices = by_owner[counter.set];
    if (std::ranges::count(indices, counter.index) != 0) continue;
    indices.push_back(counter.index);
    counters_.push_back(counter);
  }
  for (auto& [set, indices] : by_owner) selections_.emplace_back(set, std::move(indices), period);
  for (const CounterRef& counter : counters_) {
    recording_.add(std::make_shared<const Batch>(introduction_of(counter.info())));
  }
  take_samples();  // Here, so that the first are from before anything that the caller does next.
  ticker_.emplace(period, [this](bool /*is_last*/) { take_samples(); });
}

void Sampler::take_samples() const noexcept try {
  for (const CounterRef& counter : counters_) {
    recording_.add(std::make_shared<const Batch>(sample_of(counter)));
  }
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next period tries again.
}

}  // namespace pinnace::tracing

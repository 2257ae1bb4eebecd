#pragma once

#include <chrono>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tracing/counters.hpp"
#include "tracing/recording.hpp"
#include "tracing/ticker.hpp"

namespace pinnace::tracing {

/// Adds the values of some counters to a recording, in each period for as long as it lives.
class Sampler {
 public:
  /// Fails on an unknown id, or if a counter's owner refuses.
  Sampler(std::span<const std::string> ids, std::chrono::microseconds period, Recording& recording);

 private:
  /// The counters of one owner, which knows for as long as this lives that they are sampled.
  class Selection {
   public:
    Selection(std::shared_ptr<const CounterSet> set, std::vector<std::size_t> indices,
              std::chrono::microseconds period);
    Selection(const Selection&) = delete;
    Selection& operator=(const Selection&) = delete;
    ~Selection() { set_->end_sampling(indices_); }

   private:
    std::shared_ptr<const CounterSet> set_;
    std::vector<std::size_t> indices_;
  };

  void take_samples() const noexcept;

  Recording& recording_;
  std::vector<CounterRef> counters_;
  std::list<Selection> selections_;
  std::optional<Ticker> ticker_;  ///< It takes its last samples before the owners hear of the end.
};

}  // namespace pinnace::tracing

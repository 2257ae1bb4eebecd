#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "pinnace/profiling.hpp"

namespace pinnace::tracing {

/// The counters of one owner. Any number of threads may use it.
class CounterSet {
 public:
  /// Fails with `invalid_argument` on a bad or repeated id.
  explicit CounterSet(std::vector<CounterInfo> infos);
  virtual ~CounterSet() = default;

  const std::vector<CounterInfo>& infos() const { return infos_; }

  /// Fills in a value for each core, or the single one. It must not throw.
  virtual void read(std::size_t index, std::span<double> values) const = 0;

  /// Sampling of these begins, or ends. Several traces may sample at once. The first may refuse,
  /// and the second gets the same span.
  virtual void begin_sampling(std::span<const std::size_t> /*indices*/,
                              std::chrono::microseconds /*period*/) const {}
  virtual void end_sampling(std::span<const std::size_t> /*indices*/) const {}

 private:
  std::vector<CounterInfo> infos_;
};

/// What to do about an id that is registered already.
enum class IfTaken {
  fail,
  hide,  ///< The older counter is out of sight for as long as the newer lives.
};

/// It is listed for as long as it has another owner.
void register_counters(const std::shared_ptr<const CounterSet>& set, IfTaken if_taken);

struct CounterRef {
  std::shared_ptr<const CounterSet> set;
  std::size_t index;

  const CounterInfo& info() const { return set->infos()[index]; }
  std::vector<double> read() const;
};

/// Fails with `invalid_argument`, and the ids that there are, if this is not one.
CounterRef find_counter(std::string_view id);

}  // namespace pinnace::tracing

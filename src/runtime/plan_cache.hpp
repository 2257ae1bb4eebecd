#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/graph_plan.hpp"

namespace pinnace {

/// The plans that were used last, by input shapes. Any number of threads may use it.
class PlanCache {
 public:
  static constexpr std::size_t kCapacity = 32;

  /// Null if there is none. It allocates nothing.
  std::shared_ptr<const GraphPlan> find(std::span<const Shape> shapes);

  /// Does nothing if another thread has added a plan for these shapes in the meantime.
  void add(std::span<const Shape> shapes, std::shared_ptr<const GraphPlan> plan);

 private:
  struct Entry {
    std::vector<Shape> shapes;
    std::shared_ptr<const GraphPlan> plan;
  };

  /// Moves the entry for `shapes` to the front, and returns whether there is one.
  bool promote(std::span<const Shape> shapes);

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
};

}  // namespace pinnace

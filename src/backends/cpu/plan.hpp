#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/step.hpp"
#include "base/cores.hpp"

namespace pinnace::cpu {

/// How finely work is cut.
struct Grain {
  // How much repays another core, in cycles.
  double per_task = 10'000;     ///< Less costs more to hand over, with its data, than it saves.
  double per_thread = 100'000;  ///< In a whole run, for which the thread must be woken.

  std::size_t cache_bytes = cache_bytes_per_core();  ///< What the pieces should fit.
  bool reuses_memory = true;  ///< Whether tensors whose lives do not meet may share it.
};

/// Lays out the memory of `steps`, which compute `graph`, and shares each among the threads.
std::unique_ptr<const Plan> make_plan(Graph graph, std::vector<Step> steps, std::size_t threads,
                                      Grain grain);

}  // namespace pinnace::cpu

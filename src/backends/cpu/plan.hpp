#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/step.hpp"

namespace pinnace::cpu {

/// How much work repays another core, in cycles.
struct Grain {
  double per_task = 10'000;     ///< Less costs more to hand over, with its data, than it saves.
  double per_thread = 100'000;  ///< In a whole run, for which the thread must be woken.
};

/// Lays out the memory of `steps`, which compute `graph`, and shares each among the threads.
std::unique_ptr<const Plan> make_plan(Graph graph, std::vector<Step> steps, std::size_t threads,
                                      Grain grain);

}  // namespace pinnace::cpu

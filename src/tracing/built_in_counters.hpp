#pragma once

#include <cstddef>
#include <memory>

namespace pinnace::tracing {

class CounterSet;

/// What the runtime counts.
enum class Happening {
  program_loaded,
  program_unloaded,
  backend_registered,
  backend_unregistered,
  run,
};

void count(Happening happening, std::size_t times = 1) noexcept;

/// Those counts, and the memory in use.
const std::shared_ptr<const CounterSet>& built_in_counters();

}  // namespace pinnace::tracing

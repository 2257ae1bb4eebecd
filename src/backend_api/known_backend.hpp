#pragma once

#include <functional>
#include <memory>

#include "backend_api/backend.hpp"
#include "backend_api/options.hpp"
#include "pinnace/backend_registry.hpp"
#include "tracing/counters.hpp"

namespace pinnace {

/// A backend as a registry holds it.
struct KnownBackend {
  BackendInfo info;  ///< As far as it is known without an instance.

  /// Fails with `invalid_argument` on a bad setting, and otherwise if it is not available here.
  std::function<std::shared_ptr<const Backend>(const BackendOptions&)> make;

  std::shared_ptr<const tracing::CounterSet> counters;  ///< May be null.
};

}  // namespace pinnace

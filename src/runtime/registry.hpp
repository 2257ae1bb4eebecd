#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend_api/backend.hpp"
#include "pinnace/program.hpp"

namespace pinnace {

struct KnownBackend {
  std::string name;
  std::function<std::shared_ptr<const Backend>()> make;  ///< Fails if it is not available here.
};

std::vector<KnownBackend> built_in_backends();

/// The backends that `options` list, each once, and then "reference" unless they are strict.
std::vector<std::shared_ptr<const Backend>> choose_backends(const CompileOptions& options,
                                                            std::span<const KnownBackend> known);

}  // namespace pinnace

#pragma once

#include <cstdint>
#include <optional>

#include "backends/opencl/session.hpp"

namespace pinnace::opencl {

/// As the cache holds it.
struct Tuning {
  Effort effort;
  std::uint32_t variant;
};

/// What the cache of `options`, if there is one, holds for a launch with so many `variants`.
std::optional<Tuning> find_tuning(const BackendOptions& options, const Digest& key,
                                  std::size_t variants);

void store_tuning(const BackendOptions& options, const Digest& key, const Tuning& tuning);

}  // namespace pinnace::opencl

#pragma once

#include <memory>

#include "backend_api/backend.hpp"
#include "backend_api/options.hpp"

namespace pinnace::cpu {

struct Grain;
struct Kernels;

inline constexpr const char* kWinogradOption = "winograd";
inline constexpr const char* kWeightCacheOption = "weight_cache";
inline constexpr const char* kReuseMemoryOption = "reuse_memory";

/// The backend of SIMD kernels, on the instruction set that choose_kernels() picks.
std::shared_ptr<const Backend> make_backend(const BackendOptions& options = {});

/// The same on `kernels`.
std::shared_ptr<const Backend> make_backend(const Kernels& kernels, const Grain& grain);

}  // namespace pinnace::cpu

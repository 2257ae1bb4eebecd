#pragma once

#include <memory>

#include "backend_api/backend.hpp"

namespace pinnace::cpu {

struct Grain;
struct Kernels;

/// The backend of SIMD kernels, on the instruction set that choose_kernels() picks.
std::shared_ptr<const Backend> make_backend();

/// The same on `kernels`, which must outlive it and all that it compiles.
std::shared_ptr<const Backend> make_backend(const Kernels& kernels, const Grain& grain);

}  // namespace pinnace::cpu

#include "backends/cpu/kernels/streams.hpp"
#include "backends/cpu/kernels/tile.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

void gemm_f32(const GemmJob& job) { gemm<FloatProduct, float>(job); }
void streams_f32(const GemmJob& job) { multiply_streams<FloatProduct>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME

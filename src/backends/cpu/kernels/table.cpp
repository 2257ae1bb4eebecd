#include "backends/cpu/kernels/depthwise_tiles.hpp"
#include "backends/cpu/kernels/kernels.hpp"
#include "backends/cpu/kernels/products.hpp"

#define PINNACE_QUOTE_TOKEN(token) #token
#define PINNACE_QUOTE(macro) PINNACE_QUOTE_TOKEN(macro)
#define PINNACE_KERNEL_DECLARATION(name, Job) void name(const Job& job);
#define PINNACE_OWN_ENTRY(name, Job) {#name, name},
#define PINNACE_BASE_ENTRY(name, Job) {#name, PINNACE_BASE_ISA_NAME::name},

namespace pinnace::cpu::PINNACE_BASE_ISA_NAME {
PINNACE_OTHER_KERNELS(PINNACE_KERNEL_DECLARATION)
}  // namespace pinnace::cpu::PINNACE_BASE_ISA_NAME

namespace pinnace::cpu::PINNACE_ISA_NAME {

PINNACE_INT8_KERNELS(PINNACE_KERNEL_DECLARATION)

#if PINNACE_SIMD_VNNI
void gemm_pairs(const GemmJob& job);
constexpr Kernel<GemmJob> kGemmPairs{"gemm_pairs", gemm_pairs};
#else
constexpr Kernel<GemmJob> kGemmPairs{};
#endif

#if PINNACE_MULTIPLIES_BYTES
constexpr Kernel<GemmJob> kGemmNarrow{};
#else
void gemm_narrow(const GemmJob& job);
constexpr Kernel<GemmJob> kGemmNarrow{"gemm_narrow", gemm_narrow};
#endif

// A constant, so that nothing built for this instruction set runs before it has been detected.
extern constinit const Kernels kKernels{
    PINNACE_QUOTE(PINNACE_ISA_NAME),
    kLanes,
    kPanelVectors,
    {sizeof(Int8Product::Element), PanelProduct::kGroup, Int8Product::kGroup, Int8Product::kOffset},
    depthwise_tile_of(3),
    depthwise_tile_of(5),
    PINNACE_INT8_KERNELS(PINNACE_OWN_ENTRY) PINNACE_OTHER_KERNELS(PINNACE_BASE_ENTRY) kGemmPairs,
    kGemmNarrow};

}  // namespace pinnace::cpu::PINNACE_ISA_NAME

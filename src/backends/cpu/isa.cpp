#include "backends/cpu/isa.hpp"

#include <cstdlib>
#include <string_view>

#include "backends/cpu/kernels/half_kernels.hpp"
#include "base/errors.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) || defined(__ARM_ARCH_7A__)
#include <sys/auxv.h>
#endif

#define PINNACE_DECLARE_ISA(isa) \
  namespace isa {                \
  extern const Kernels kKernels; \
  }

namespace pinnace::cpu {

PINNACE_DECLARE_ISA(baseline)
PINNACE_DECLARE_ISA(sse4)
PINNACE_DECLARE_ISA(avx2)
PINNACE_DECLARE_ISA(avx_vnni)
PINNACE_DECLARE_ISA(avx512)
PINNACE_DECLARE_ISA(avx512_vnni)
PINNACE_DECLARE_ISA(neon)
PINNACE_DECLARE_ISA(neon_dot)
PINNACE_DECLARE_ISA(neon_i8mm)

namespace neon_fp16 {
extern const HalfKernels kKernels;
}  // namespace neon_fp16

namespace {

struct InstructionSet {
  const Kernels* kernels;
  bool is_available;
};

#if defined(__x86_64__) && !defined(PINNACE_SCALAR_ONLY)
/// Clang before 18 has no name for this in __builtin_cpu_supports.
bool has_avx_vnni() {
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) != 0 &&
         (features & bit_AVXVNNI) != 0;
}
#endif

/// The sets of this build, the best last. Each test covers what kernels/CMakeLists.txt turns on.
std::vector<InstructionSet> instruction_sets() {
#if defined(PINNACE_SCALAR_ONLY)
  return {{&baseline::kKernels, true}};
#elif defined(__x86_64__)
  // These also check that the system saves the wide registers.
  __builtin_cpu_init();
  const bool has_sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  const bool has_avx2 = has_sse4 && __builtin_cpu_supports("avx2") &&
                        __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return {{&baseline::kKernels, true},
          {&sse4::kKernels, has_sse4},
          {&avx2::kKernels, has_avx2},
          {&avx_vnni::kKernels, has_avx2 && has_avx_vnni()},
          {&avx512::kKernels, has_avx512},
          {&avx512_vnni::kKernels, has_avx512 && __builtin_cpu_supports("avx512vnni")}};
#elif defined(__aarch64__)
  const bool has_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  return {{&baseline::kKernels, true},
          {&neon::kKernels, true},
          {&neon_dot::kKernels, has_dot},
          {&neon_i8mm::kKernels, has_dot && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0}};
#elif defined(__ARM_ARCH_7A__)
  constexpr auto kNeeded = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  return {{&baseline::kKernels, true},
          {&neon::kKernels, (getauxval(AT_HWCAP) & kNeeded) == kNeeded}};
#else
  return {{&baseline::kKernels, true}};
#endif
}

}  // namespace

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> available;
  for (const InstructionSet& set : instruction_sets()) {
    if (set.is_available) available.push_back(set.kernels);
  }
  return available;
}

const Kernels& choose_kernels() {
  const char* variable = std::getenv("PINNACE_ISA");
  const std::string_view cap = variable == nullptr ? "" : variable;
  const Kernels* best = &baseline::kKernels;
  std::vector<std::string_view> names;
  for (const InstructionSet& set : instruction_sets()) {
    if (set.is_available) best = set.kernels;
    if (cap == set.kernels->isa) return *best;
    names.emplace_back(set.kernels->isa);
  }
  if (!cap.empty()) {
    fail(ErrorCode::invalid_argument, "PINNACE_ISA is '{}', which is none of: {}", cap,
         join(names));
  }
  return *best;
}

Kernels with_half_products(const Kernels& kernels) {
  Kernels extended = kernels;
#if defined(__aarch64__) && !defined(PINNACE_SCALAR_ONLY)
  // So that PINNACE_ISA=neon runs what an Armv8.0 processor would.
  const bool is_armv8_2 = &kernels != &baseline::kKernels && &kernels != &neon::kKernels;
  constexpr unsigned long kFeatures = HWCAP_FPHP | HWCAP_ASIMDHP;
  if (is_armv8_2 && (getauxval(AT_HWCAP) & kFeatures) == kFeatures) {
    extended.half = &neon_fp16::kKernels;
  }
#endif
  return extended;
}

}  // namespace pinnace::cpu

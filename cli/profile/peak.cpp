// The loops are assembly, so that no compiler can drop or merge the work, and share nothing with
// the kernels.

#include "peak.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace pinnace::cli {
namespace {

struct Loop {
  const char* instructions;
  int multiply_adds;  // In one pass.
  void (*run)(int64_t passes);
};

struct InstructionSet {
  const char* name;
  bool is_available;
  Loop fp32;
  Loop int8;  // The fastest way whose sums cannot saturate.
};

#if defined(__x86_64__)

// Enough sums to hide the latency of every pipe. Register 13 is scratch; 14 and 15 are operands.
constexpr int kSums = 12;

// `step` adds `lanes` products to the register numbered \i.
#define PINNACE_LOOP(instructions, lanes, step, wide_registers_off)                               \
  Loop {                                                                                          \
    instructions, kSums*(lanes), [](int64_t passes) {                                             \
      asm volatile(                                                                               \
          ".irp i,0,1,2,3,4,5,6,7,8,9,10,11,14,15; pxor %%xmm\\i, %%xmm\\i; .endr\n"              \
          ".p2align 6; 1: .irp i,0,1,2,3,4,5,6,7,8,9,10,11\n" step                                \
          "\n.endr; dec %0; jnz 1b\n" wide_registers_off                                          \
          : "+r"(passes)                                                                          \
          :                                                                                       \
          : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", \
            "xmm10", "xmm11", "xmm13", "xmm14", "xmm15");                                         \
    }                                                                                             \
  }
#define PINNACE_SSE(instructions, lanes, step) PINNACE_LOOP(instructions, lanes, step, "")
#define PINNACE_AVX(instructions, lanes, step) PINNACE_LOOP(instructions, lanes, step, "vzeroupper")

std::vector<InstructionSet> instruction_sets() {
  const Loop fp32_128 =
      PINNACE_SSE("mulps, addps", 4,
                  "movaps %%xmm14, %%xmm13; mulps %%xmm15, %%xmm13; addps %%xmm13, %%xmm\\i");
  const Loop fp32_256 = PINNACE_AVX("vfmadd231ps", 8, "vfmadd231ps %%ymm14, %%ymm15, %%ymm\\i");
  const Loop fp32_512 = PINNACE_AVX("vfmadd231ps", 16, "vfmadd231ps %%zmm14, %%zmm15, %%zmm\\i");
  const Loop pairs_128 =
      PINNACE_SSE("pmaddwd, paddd", 8,
                  "movdqa %%xmm14, %%xmm13; pmaddwd %%xmm15, %%xmm13; paddd %%xmm13, %%xmm\\i");
  const Loop pairs_256 =
      PINNACE_AVX("vpmaddwd, vpaddd", 16,
                  "vpmaddwd %%ymm14, %%ymm15, %%ymm13; vpaddd %%ymm13, %%ymm\\i, %%ymm\\i");
  const Loop pairs_512 =
      PINNACE_AVX("vpmaddwd, vpaddd", 32,
                  "vpmaddwd %%zmm14, %%zmm15, %%zmm13; vpaddd %%zmm13, %%zmm\\i, %%zmm\\i");
  const Loop dots_256 = PINNACE_AVX("vpdpbusd", 32, "%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\i");
  const Loop dots_512 = PINNACE_AVX("vpdpbusd", 64, "vpdpbusd %%zmm14, %%zmm15, %%zmm\\i");

  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
  return {{"baseline", true, fp32_128, pairs_128},
          {"sse4", __builtin_cpu_supports("sse4.2") != 0, fp32_128, pairs_128},
          {"avx2", has_avx2, fp32_256, pairs_256},
          {"avx_vnni", has_avx2 && __builtin_cpu_supports("avxvnni"), fp32_256, dots_256},
          {"avx512", has_avx512, fp32_512, pairs_512},
          {"avx512_vnni", has_avx512 && __builtin_cpu_supports("avx512vnni"), fp32_512, dots_512}};
}

#elif defined(__aarch64__)

// Four pipes with a latency of four. Registers 0 and 1 are the operands.
constexpr int kSums = 16;

// `step` adds `lanes` products to the register numbered \i. No function here needs more of the
// assembler than the architecture that this turns on.
#define PINNACE_LOOP(instructions, lanes, step)                                              \
  Loop {                                                                                     \
    instructions, kSums*(lanes), [](int64_t passes) {                                        \
      asm volatile(                                                                          \
          ".arch armv8.6-a+dotprod+i8mm\n"                                                   \
          ".irp i,0,1,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"                     \
          "movi v\\i\\().16b, 0\n.endr\n"                                                    \
          "1: .irp i,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" step                 \
          "\n.endr\nsubs %0, %0, 1\nb.ne 1b"                                                 \
          : "+r"(passes)                                                                     \
          :                                                                                  \
          : "cc", "v0", "v1", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", \
            "v25", "v26", "v27", "v28", "v29", "v30", "v31");                                \
    }                                                                                        \
  }

std::vector<InstructionSet> instruction_sets() {
  const Loop fp32 = PINNACE_LOOP("fmla", 4, "fmla v\\i\\().4s, v0.4s, v1.4s");
  const Loop widening = PINNACE_LOOP("smlal", 4, "smlal v\\i\\().4s, v0.4h, v1.4h");
  const Loop dots = PINNACE_LOOP("sdot", 16, "sdot v\\i\\().4s, v0.16b, v1.16b");
  const Loop matrices = PINNACE_LOOP("smmla", 32, "smmla v\\i\\().4s, v0.16b, v1.16b");
  return {{"baseline", true, fp32, widening},
          {"neon", true, fp32, widening},
          {"neon_dot", (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0, fp32, dots},
          {"neon_i8mm", (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0, fp32, matrices}};
}

#else

std::vector<InstructionSet> instruction_sets() { return {{"baseline", true, {}, {}}}; }

#endif

/// The billions of `units` a second in the best of many short spells, some of which no other
/// process interrupts.
template <class Spell>
double best_rate(double units, std::chrono::milliseconds time, const Spell& spell) {
  const auto now = std::chrono::steady_clock::now;
  const auto deadline = now() + time;
  double best = 0;
  for (auto begin = now(); best == 0 || begin < deadline; begin = now()) {
    spell();
    best = std::max(best, units / std::chrono::duration<double, std::nano>(now() - begin).count());
  }
  return best;
}

std::optional<Peak> measure_peak(const Loop& loop, std::chrono::milliseconds time) {
  if (loop.run == nullptr) return std::nullopt;
  constexpr int64_t kPasses = 200'000;
  const auto work = static_cast<double>(kPasses * loop.multiply_adds);
  return Peak{loop.instructions, best_rate(work, time, [&] { loop.run(kPasses); })};
}

}  // namespace

Peaks measure_peaks(std::chrono::milliseconds time) {
  const char* variable = std::getenv("PINNACE_ISA");
  const std::string cap = variable == nullptr ? "" : variable;
  const std::vector<InstructionSet> sets = instruction_sets();
  auto best = cap.empty() || sets.size() == 1 ? sets.end() - 1
                                              : std::ranges::find(sets, cap, &InstructionSet::name);
  if (best == sets.end()) {
    throw std::runtime_error("PINNACE_ISA is '" + cap + "', which is no set of this architecture");
  }
  while (!best->is_available) --best;
  return {best->name, measure_peak(best->fp32, time), measure_peak(best->int8, time)};
}

double measure_copying(std::size_t bytes, std::chrono::milliseconds time) {
  std::vector<char> block(bytes, 1);
  const std::size_t copies = std::max<std::size_t>((16 << 20) / bytes, 1);
  return best_rate(static_cast<double>(copies * bytes), time, [&] {
    for (std::size_t copy = 0; copy < copies; ++copy) {
      std::memcpy(block.data(), block.data() + bytes / 2, bytes / 2);
      asm volatile("" : : "r"(block.data()) : "memory");  // So that no copy is dropped.
    }
  });
}

}  // namespace pinnace::cli

#include "base/float_mode.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace pinnace {
namespace {

#if defined(__x86_64__)

// MXCSR. Its low six bits are the exception flags, which are not part of the mode.
constexpr std::uint64_t kModeBits = 0xFFC0;
constexpr std::uint64_t kStandard = 0x1F80;  // Every exception is masked.
constexpr std::uint64_t kFlush = 0x8040;     // FTZ for results, and DAZ for operands.

std::uint64_t read_control() { return _mm_getcsr(); }
void write_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }

#elif defined(__aarch64__)

// FPCR, all of which is control.
constexpr std::uint64_t kModeBits = ~std::uint64_t{0};
constexpr std::uint64_t kStandard = 0;
constexpr std::uint64_t kFlush = 1U << 24;  // FZ

std::uint64_t read_control() {
  std::uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void write_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }

#elif defined(__arm__) && defined(__ARM_FP)

// FPSCR: AHP, DN, FZ, RMode and the trap enables. The rest is status.
constexpr std::uint64_t kModeBits = 0x07C0'9F00;
constexpr std::uint64_t kStandard = 0;
constexpr std::uint64_t kFlush = 1U << 24;  // FZ

std::uint64_t read_control() {
  std::uint32_t bits = 0;
  asm volatile("vmrs %0, fpscr" : "=r"(bits));
  return bits;
}
void write_control(std::uint64_t bits) {
  asm volatile("vmsr fpscr, %0" : : "r"(static_cast<std::uint32_t>(bits)) : "memory");
}

#else

// Standard C++ reaches the rounding direction and no more.
constexpr std::uint64_t kModeBits = ~std::uint64_t{0};
constexpr std::uint64_t kStandard = FE_TONEAREST;
constexpr std::uint64_t kFlush = 0;

std::uint64_t read_control() { return static_cast<std::uint64_t>(std::fegetround()); }
void write_control(std::uint64_t bits) { std::fesetround(static_cast<int>(bits)); }

#endif

void set_float_mode(FloatMode mode) {
  const std::uint64_t now = read_control();
  const std::uint64_t wanted = (now & ~kModeBits) | static_cast<std::uint64_t>(mode);
  if (wanted != now) write_control(wanted);  // A write can drain the pipeline.
}

}  // namespace

FloatMode current_float_mode() { return FloatMode{read_control() & kModeBits}; }

FloatMode standard_float_mode() { return FloatMode{kStandard}; }

FloatMode kernel_float_mode() { return FloatMode{kStandard | kFlush}; }

FloatModeScope::FloatModeScope(FloatMode mode) : saved_(current_float_mode()) {
  set_float_mode(mode);
}

FloatModeScope::~FloatModeScope() { set_float_mode(saved_); }

}  // namespace pinnace

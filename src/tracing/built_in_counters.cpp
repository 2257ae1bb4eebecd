#include "tracing/built_in_counters.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <limits>

#include "base/bytes.hpp"
#include "tracing/counters.hpp"

namespace pinnace::tracing {
namespace {

constexpr std::size_t kHappenings = static_cast<std::size_t>(Happening::run) + 1;

alignas(kAlignment) constinit std::array<std::atomic<std::uint64_t>, kHappenings> totals{};

double resident_bytes() {
  double pages = std::numeric_limits<double>::quiet_NaN();
  if (std::FILE* file = std::fopen("/proc/self/statm", "re")) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a failure leaves the NaN.
    [[maybe_unused]] const int fields = std::fscanf(file, "%*s %lf", &pages);
    std::fclose(file);
  }
  return pages * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

class BuiltIn final : public CounterSet {
 public:
  /// The first are in the order of Happening.
  BuiltIn()
      : CounterSet({
            {"pinnace", "programs_loaded", "programs", "Programs that have been compiled"},
            {"pinnace", "programs_unloaded", "programs", "Programs that have been released"},
            {"pinnace", "backends_registered", "backends", "Backends added to any registry"},
            {"pinnace", "backends_unregistered", "backends",
             "Backends removed, or released with their registry"},
            {"pinnace", "runs", "runs", "Runs that have begun"},
            {"pinnace", "tensor_memory", "bytes",
             "Host memory allocated for tensors, arenas and packed weights", false},
            {"pinnace", "resident_memory", "bytes", "The resident set of the process", false},
        }) {}

  void read(std::size_t index, std::span<double> values) const override {
    values[0] = index < kHappenings    ? static_cast<double>(totals[index].load())
                : index == kHappenings ? static_cast<double>(allocated_bytes())
                                       : resident_bytes();
  }
};

}  // namespace

void count(Happening happening, std::size_t times) noexcept {
  totals[static_cast<std::size_t>(happening)].fetch_add(times, std::memory_order_relaxed);
}

const std::shared_ptr<const CounterSet>& built_in_counters() {
  // Never destroyed, for threads that outlive main().
  static const auto& only = *new std::shared_ptr<const CounterSet>(std::make_shared<BuiltIn>());
  return only;
}

}  // namespace pinnace::tracing

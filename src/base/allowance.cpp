#include "base/allowance.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "base/system_files.hpp"

namespace pinnace {
namespace {

thread_local AllowanceScope::State in_force;

std::uint64_t usable_memory() {
  static const std::uint64_t bytes = find_usable_memory("");
  return bytes;
}

std::string size_text(std::uint64_t bytes) {
  return bytes < (10 << 20) ? fmt::format("{} bytes", bytes) : fmt::format("{} MiB", bytes >> 20);
}

void check_ceiling(const char* name, std::size_t limit, std::size_t ceiling) {
  if (limit <= ceiling) return;
  fail(ErrorCode::invalid_argument, "the limit on {} is {}, and cannot be above {}", name, limit,
       ceiling);
}

}  // namespace

Allowance::Allowance(const Limits& limits)
    : limits_(limits),
      memory_(std::min<std::uint64_t>(limits.memory ? *limits.memory : usable_memory(), SIZE_MAX)) {
  check_ceiling("rank", limits.rank, kMaxRank);
  check_ceiling("nesting", limits.nesting, kMaxNesting);
}

void Allowance::take(std::size_t bytes) {
  std::size_t held = in_use_;
  do {
    if (bytes > memory_ - held) {
      fail(ErrorCode::limit_exceeded, "it needs {} on top of {}, past the memory limit of {}",
           size_text(bytes), size_text(held), size_text(memory_));
    }
  } while (!in_use_.compare_exchange_weak(held, held + bytes));
}

AllowanceScope::AllowanceScope(const std::shared_ptr<Allowance>& allowance)
    : outer_(std::exchange(in_force, {&allowance})) {}

AllowanceScope::AllowanceScope() : outer_(std::exchange(in_force, {})) {}

AllowanceScope::~AllowanceScope() { in_force = outer_; }

std::shared_ptr<Allowance> current_allowance() {
  return in_force.allowance != nullptr ? *in_force.allowance : nullptr;
}

const Limits& current_limits() {
  static constexpr Limits kDefaults;
  return in_force.allowance != nullptr ? (*in_force.allowance)->limits() : kDefaults;
}

void check_memory_could_hold(std::uint64_t bytes) {
  if (in_force.allowance == nullptr || bytes <= (*in_force.allowance)->memory()) return;
  fail(ErrorCode::limit_exceeded, "it needs {}, past the memory limit of {}", size_text(bytes),
       size_text((*in_force.allowance)->memory()));
}

void count_loop_iteration() {
  const std::uint64_t limit = current_limits().loop_iterations;
  if (in_force.allowance == nullptr || ++in_force.loop_iterations <= limit) return;
  fail(ErrorCode::limit_exceeded, "its loops go on past the limit of {} iterations in a run",
       limit);
}

}  // namespace pinnace

// Unlike support/allocation_counter.cpp, this replaces operator new and not malloc. So it can
// refuse under AddressSanitizer too, which then checks each path of failure.

#include "faults/failing_allocations.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "base/at_exit.hpp"
#include "faults/holdings.hpp"
#include "pinnace/error.hpp"

namespace pinnace::test {
namespace {

constinit std::atomic<std::size_t> allocations_asked = 0;
constinit std::atomic<std::size_t> allocations_live = 0;

// The numbers of those that fail.
constinit std::atomic<std::size_t> first_refused = SIZE_MAX;
constinit std::atomic<std::size_t> last_refused = SIZE_MAX;

void* allocate_or_null(std::size_t size, std::align_val_t alignment = {}) noexcept {
  const std::size_t number = allocations_asked++;
  if (number >= first_refused && number <= last_refused) return nullptr;
  void* memory = nullptr;
  const std::size_t multiple = std::max(static_cast<std::size_t>(alignment), alignof(max_align_t));
  if (::posix_memalign(&memory, multiple, size) == 0) ++allocations_live;
  return memory;
}

void* allocate_or_throw(std::size_t size, std::align_val_t alignment = {}) {
  if (void* memory = allocate_or_null(size, alignment)) return memory;
  throw std::bad_alloc();
}

void give_back(void* memory) noexcept {
  if (memory != nullptr) --allocations_live;
  std::free(memory);
}

struct Outcome {
  std::size_t allocations = 0;
  bool has_failed = false;
};

/// Runs `scenario` with `count` allocations failing, after `successes` that do not.
Outcome play(FunctionRef<void(Attempt)> scenario, std::size_t successes, std::size_t count) {
  SCOPED_TRACE(testing::Message() << count << " allocations fail after " << successes);
  Outcome outcome;
  scenario([&](FunctionRef<void()> work) {
    try {
      const std::size_t start = allocations_asked;
      const AtExit recover([&] {
        first_refused = SIZE_MAX;
        outcome.allocations = allocations_asked - start;
      });
      last_refused = start + successes + count - 1;
      first_refused = start + successes;
      work();
      return true;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
    } catch (const std::exception& error) {
      ADD_FAILURE() << "not an Error: " << error.what();
    }
    outcome.has_failed = true;
    return false;
  });
  return outcome;
}

/// To try every one takes time in the square of their number.
std::size_t stride_for(std::size_t allocations) {
#if defined(PINNACE_SANITIZED)
  constexpr std::size_t kSampleSize = 40;
#else
  constexpr std::size_t kSampleSize = 150;
#endif
  return std::getenv("PINNACE_EVERY_FAULT") != nullptr ? 1 : allocations / kSampleSize + 1;
}

}  // namespace

void fail_each_allocation(FunctionRef<void(Attempt)> scenario) {
  constexpr std::size_t kAll = 1'000'000'000;
  ASSERT_FALSE(play(scenario, 0, 0).has_failed);  // It makes what the process keeps for good.
  const Holdings held = holdings();
  const std::size_t total = play(scenario, 0, 0).allocations;
  const std::size_t live = allocations_live;

  const std::size_t stride = stride_for(total);
  std::size_t errors = 0;
  for (std::size_t successes = 0; successes < total; successes += stride) {
    for (const std::size_t count : {std::size_t{1}, kAll}) {
      if (play(scenario, successes, count).has_failed) ++errors;
      if (testing::Test::HasFailure()) return;
    }
  }
  EXPECT_GT(errors, 0);
  EXPECT_FALSE(play(scenario, 0, 0).has_failed);
  const std::size_t still_live = allocations_live;
  EXPECT_EQ(still_live, live);
  EXPECT_EQ(holdings(), held);
  testing::Test::RecordProperty("allocations", std::to_string(total));
}

}  // namespace pinnace::test

// A sanitizer has each form of its own, so none can be left to call another.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define PINNACE_REPLACE_OPERATORS(make, release)                                                  \
  void* operator make(std::size_t size) { return pinnace::test::allocate_or_throw(size); }        \
  void* operator make(std::size_t size, std::align_val_t alignment) {                             \
    return pinnace::test::allocate_or_throw(size, alignment);                                     \
  }                                                                                               \
  void* operator make(std::size_t size, const std::nothrow_t&) noexcept {                         \
    return pinnace::test::allocate_or_null(size);                                                 \
  }                                                                                               \
  void* operator make(std::size_t size, std::align_val_t alignment,                               \
                      const std::nothrow_t&) noexcept {                                           \
    return pinnace::test::allocate_or_null(size, alignment);                                      \
  }                                                                                               \
  void operator release(void* memory) noexcept { pinnace::test::give_back(memory); }              \
  void operator release(void* memory, std::size_t) noexcept { pinnace::test::give_back(memory); } \
  void operator release(void* memory, std::align_val_t) noexcept {                                \
    pinnace::test::give_back(memory);                                                             \
  }                                                                                               \
  void operator release(void* memory, std::size_t, std::align_val_t) noexcept {                   \
    pinnace::test::give_back(memory);                                                             \
  }

PINNACE_REPLACE_OPERATORS(new, delete)
PINNACE_REPLACE_OPERATORS(new[], delete[])
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

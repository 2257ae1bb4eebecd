#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace pinnace::fuzz {

/// Each choice takes a byte of the fuzzer's input. Once there are none, it is the first on offer.
class Choices {
 public:
  explicit Choices(FuzzedDataProvider& data) : data_(data) {}

  bool is_spent() const { return data_.remaining_bytes() == 0; }

  /// From `least` to `most`, both included.
  std::int64_t integer(std::int64_t least, std::int64_t most) {
    return most <= least ? least : data_.ConsumeIntegralInRange(least, most);
  }

  bool one_in(std::int64_t times) { return integer(1, times) == times; }
  bool coin() { return one_in(2); }

  template <class T>
  T pick(std::initializer_list<T> offered) {
    return offered.begin()[integer(0, std::ssize(offered) - 1)];
  }

  /// There must be at least one.
  template <class T>
  T pick(const std::vector<T>& offered) {
    return offered[integer(0, std::ssize(offered) - 1)];
  }

 private:
  FuzzedDataProvider& data_;
};

}  // namespace pinnace::fuzz

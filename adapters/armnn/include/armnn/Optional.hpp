#pragma once

#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "armnn/Exceptions.hpp"

namespace armnn {

struct EmptyOptional {};

struct ConstructInPlace {
  explicit ConstructInPlace() = default;
};
#define CONSTRUCT_IN_PLACE \
  armnn::ConstructInPlace {}

template <typename T>
class Optional {
 public:
  Optional() noexcept {}
  Optional(EmptyOptional) noexcept {}
  Optional(const T& value) : Optional(ConstructInPlace{}, value) {}
  Optional(const Optional& other) { *this = other; }
  template <typename... Arguments>
  explicit Optional(ConstructInPlace, Arguments&&... arguments)
      : value_(std::forward<Arguments>(arguments)...), present_(true) {}
  ~Optional() { reset(); }

  Optional& operator=(const Optional& other) {
    if (this == &other) return *this;
    reset();
    if (other) new (std::addressof(value_)) Stored(other.value_);
    present_ = other.present_;
    return *this;
  }

  bool has_value() const noexcept { return present_; }
  explicit operator bool() const noexcept { return present_; }

  T& value() { return const_cast<T&>(static_cast<const Optional&>(*this).value()); }
  const T& value() const {
    if (!present_) throw BadOptionalAccessException("the Optional is empty");
    return value_;
  }

  void reset() {
    if (std::exchange(present_, false)) value_.~Stored();
  }

  bool operator==(const Optional& other) const {
    return present_ == other.present_ && (!present_ || value_ == other.value_);
  }

 private:
  using Stored = std::remove_const_t<T>;

  union {
    Stored value_;
  };
  bool present_ = false;
};

template <typename T>
class Optional<T&> {
 public:
  Optional() noexcept = default;
  Optional(EmptyOptional) noexcept {}
  Optional(T& value) noexcept : target_(std::addressof(value)) {}

  bool has_value() const noexcept { return target_ != nullptr; }
  explicit operator bool() const noexcept { return has_value(); }

  T& value() const {
    if (!target_) throw BadOptionalAccessException("the Optional is empty");
    return *target_;
  }

  void reset() noexcept { target_ = nullptr; }

  bool operator==(const Optional& other) const {
    return has_value() == other.has_value() && (!target_ || *target_ == *other.target_);
  }

 private:
  T* target_ = nullptr;
};

template <typename T, typename... Arguments>
Optional<T> MakeOptional(Arguments&&... arguments) {
  return Optional<T>(ConstructInPlace{}, std::forward<Arguments>(arguments)...);
}

}  // namespace armnn

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.hpp"
#include "pinnace/types.hpp"

namespace pinnace {

/// The address of a tensor's elements. Those that are deferred are made only if it is taken.
class Elements {
 public:
  Elements(const void* address = nullptr) : address_(address) {}
  explicit Elements(const Bytes& bytes)
      : address_(bytes.owner().get()), deferred_(bytes.deferred()) {}

  bool exist() const { return address_ != nullptr || deferred_ != nullptr; }
  operator const void*() const { return deferred_ != nullptr ? make_whole(*deferred_) : address_; }

 private:
  const void* address_;
  const DeferredBytes* deferred_ = nullptr;
};

/// An input of a node: its type and, where they are known, its elements. It owns neither.
struct Operand {
  const TensorType* type = nullptr;  ///< Null for an omitted optional input.
  Elements data;                     ///< Null while they are not known.

  explicit operator bool() const { return type != nullptr; }
  bool is_known() const { return data.exist(); }
  DataType dtype() const { return type->dtype; }
  const Shape& shape() const { return type->shape; }
  const Quantization& quantization() const { return type->quantization; }

  template <class T>
  const T* as() const {
    return static_cast<const T*>(static_cast<const void*>(data));  // NOLINT(*-through-void)
  }

  /// An element of a known int32 or int64 operand.
  std::int64_t integer(std::size_t index) const;
};

/// An output of a node that is being evaluated.
struct Result {
  const TensorType* type = nullptr;
  void* data = nullptr;

  DataType dtype() const { return type->dtype; }
  const Shape& shape() const { return type->shape; }
  const Quantization& quantization() const { return type->quantization; }

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
};

/// The inputs of a node. Those past the end read as omitted.
class Operands {
 public:
  Operands() = default;
  Operands(std::span<const Operand> operands) : operands_(operands) {}

  std::size_t size() const { return operands_.size(); }
  Operand operator[](std::size_t index) const {
    return index < operands_.size() ? operands_[index] : Operand{};
  }
  auto begin() const { return operands_.begin(); }
  auto end() const { return operands_.end(); }

 private:
  std::span<const Operand> operands_;
};

}  // namespace pinnace

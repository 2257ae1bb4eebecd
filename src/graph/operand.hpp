#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pinnace/types.hpp"

namespace pinnace {

/// An input of a node: its type and, where they are known, its elements. It owns neither.
struct Operand {
  const TensorType* type = nullptr;  ///< Null for an omitted optional input.
  const void* data = nullptr;        ///< Null while the elements are not known.

  explicit operator bool() const { return type != nullptr; }
  bool is_known() const { return data != nullptr; }
  DataType dtype() const { return type->dtype; }
  const Shape& shape() const { return type->shape; }
  const Quantization& quantization() const { return type->quantization; }

  template <class T>
  const T* as() const {
    return static_cast<const T*>(data);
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

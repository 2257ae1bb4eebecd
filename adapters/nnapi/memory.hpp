// NNAPI's memory objects: mapped files, and tensors that were made from a description.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "failure.hpp"
#include "operand.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace::nnapi {

enum class Direction { input, output };

class MappedMemory {
 public:
  MappedMemory(std::size_t size, int protection, int descriptor, std::size_t offset);
  MappedMemory(const MappedMemory&) = delete;
  MappedMemory& operator=(const MappedMemory&) = delete;
  ~MappedMemory();

  std::size_t size() const { return bytes_.size(); }

  /// Fails unless the range is within the mapping, and its protection allows the use.
  std::span<std::byte> range(std::size_t offset, std::size_t length, Direction use) const;

 private:
  std::span<std::byte> pages_;
  std::span<std::byte> bytes_;
  int protection_;
};

/// An input or output of a compilation.
struct Role {
  std::uint64_t compilation = 0;  ///< Its serial number, which unlike an address is never reused.
  Direction direction = Direction::input;
  std::size_t index = 0;

  bool operator==(const Role&) const = default;
};

class DescribedMemory {
 public:
  DescribedMemory(OperandType type, std::vector<Role> roles);

  const OperandType& type() const { return type_; }
  void require_role(const Role& role) const;

  /// Nothing until a write has succeeded, and again after one has failed.
  const Tensor* contents() const { return is_initialized_ ? &*tensor_ : nullptr; }

  /// Room for new contents. Fails if the description rules out these dimensions.
  std::span<std::byte> start_writing(const Ints& dimensions);
  void end_writing(bool has_succeeded) { is_initialized_ = has_succeeded; }

 private:
  OperandType type_;
  std::vector<Role> roles_;
  std::optional<Tensor> tensor_;
  bool is_initialized_ = false;
};

using Memory = std::variant<MappedMemory, DescribedMemory>;

}  // namespace pinnace::nnapi

struct ANeuralNetworksMemory : pinnace::nnapi::Handle<pinnace::nnapi::Memory> {};

// Operands, and their types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "api.hpp"
#include "pinnace/types.hpp"

namespace pinnace::nnapi {

using Ints = std::vector<std::int64_t>;

/// Nothing if the rank is unknown. Unlike in NNAPI, 0 is a size, and kUnknown is none.
using Dimensions = std::optional<Ints>;

Dimensions read_dimensions(std::span<const std::uint32_t> given);

struct OperandType {
  /// Fails if it breaks a rule of its code.
  static OperandType read(const ANeuralNetworksOperandType& given);

  bool is_scalar() const;
  bool is_fully_specified() const;
  DataType dtype() const;

  /// These need it to be fully specified.
  std::size_t byte_size() const;
  Shape shape() const;

  /// Empty for int32, whose scale is only a note on a bias.
  Quantization quantization() const;

  /// Takes on what `other` knows of the dimensions. Fails, and changes nothing, if they disagree.
  void narrow(const Dimensions& other);

  /// The same, and all else but the scales of channels must be equal.
  void narrow(const OperandType& other);

  OperandCode code = OperandCode::float32;
  Dimensions dimensions;
  float scale = 0;
  std::int32_t zero_point = 0;
  std::vector<float> channel_scales;
  std::size_t channel_axis = 0;
};

struct Operand {
  enum class Source { operation, input, constant, omitted, model };

  OperandType type;
  Source source = Source::operation;
  std::span<const std::byte> value;   ///< Of a constant. It may be misaligned.
  std::shared_ptr<const void> owner;  ///< Of the value, unless the client keeps that alive.
};

/// Any byte but 0 is true to NNAPI, but only 1 is to Pinnace.
std::vector<std::byte> as_zeros_and_ones(std::span<const std::byte> booleans);

}  // namespace pinnace::nnapi

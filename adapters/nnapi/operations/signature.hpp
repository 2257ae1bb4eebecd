// The types that an operation takes, written as a sum: kSame + kWeights + kBias + 7 * kInt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "../api.hpp"

namespace pinnace::nnapi {

/// A bit for each OperandCode.
using TypeSet = std::uint32_t;

constexpr TypeSet only(OperandCode code) { return 1U << static_cast<int>(code); }

inline constexpr TypeSet kFloats =
    only(OperandCode::tensor_float32) | only(OperandCode::tensor_float16);
inline constexpr TypeSet kBytes =
    only(OperandCode::tensor_quant8_asymm) | only(OperandCode::tensor_quant8_asymm_signed);
inline constexpr TypeSet kInt32s = only(OperandCode::tensor_int32);
inline constexpr TypeSet kBooleans = only(OperandCode::tensor_bool8);
inline constexpr TypeSet kReals = kFloats | kBytes;
inline constexpr TypeSet kNumbers = kReals | kInt32s;
inline constexpr TypeSet kSymmetricBytes =
    only(OperandCode::tensor_quant8_symm) | only(OperandCode::tensor_quant8_symm_per_channel);
inline constexpr TypeSet kAnyTensors = kNumbers | kBooleans | kSymmetricBytes |
                                       only(OperandCode::tensor_quant16_symm) |
                                       only(OperandCode::tensor_quant16_asymm);

/// The place of one operand. Most depend on the type of the operation's leading tensor.
struct Slot {
  enum class Kind { fixed, list, same, same_repeated, weights, bias, real, element, may_end };

  Kind kind;
  TypeSet types = 0;  ///< For `fixed` and `list`.
};

constexpr Slot one_of(TypeSet types) { return {Slot::Kind::fixed, types}; }

inline constexpr Slot kSame{Slot::Kind::same};
inline constexpr Slot kSameRepeated{Slot::Kind::same_repeated};  ///< Once or more, at the start.
inline constexpr Slot kWeights{Slot::Kind::weights};  ///< The same, or for bytes also per channel.
inline constexpr Slot kBias{Slot::Kind::bias};        ///< The same, but int32 for bytes.
inline constexpr Slot kReal{Slot::Kind::real};        ///< float16 for float16, and else float32.
inline constexpr Slot kElement{Slot::Kind::element};  ///< As kReal for floats, and else int32.
inline constexpr Slot kInt = one_of(only(OperandCode::int32));
inline constexpr Slot kFlag = one_of(only(OperandCode::boolean));
inline constexpr Slot kList{Slot::Kind::list, kInt32s};  ///< A tensor that is a parameter.
inline constexpr Slot kMayEnd{Slot::Kind::may_end};      ///< No operand: the rest are optional.

struct Slots {
  Slots(Slot slot) : all{slot} {}

  std::vector<Slot> all;
};

Slots operator+(Slots left, const Slots& right);
Slots operator*(std::size_t count, Slot slot);

/// The slot of each of these operands, if they fit.
std::optional<std::vector<Slot>> match(const Slots& slots, OperandCode leading,
                                       std::span<const OperandCode> codes);

}  // namespace pinnace::nnapi

#include "signature.hpp"

namespace pinnace::nnapi {
namespace {

TypeSet types_for(Slot slot, OperandCode leading) {
  using enum OperandCode;
  const bool is_quantized = (only(leading) & kBytes) != 0;
  const TypeSet real = only(leading == tensor_float16 ? float16 : float32);
  switch (slot.kind) {
    case Slot::Kind::same:
    case Slot::Kind::same_repeated: return only(leading);
    case Slot::Kind::weights:
      return only(leading) | (is_quantized ? only(tensor_quant8_symm_per_channel) : 0);
    case Slot::Kind::bias: return is_quantized ? kInt32s : only(leading);
    case Slot::Kind::real: return real;
    case Slot::Kind::element: return (only(leading) & kFloats) != 0 ? real : only(int32);
    default: return slot.types;
  }
}

}  // namespace

Slots operator+(Slots left, const Slots& right) {
  left.all.insert(left.all.end(), right.all.begin(), right.all.end());
  return left;
}

Slots operator*(std::size_t count, Slot slot) {
  Slots slots(slot);
  slots.all.resize(count, slot);
  return slots;
}

std::optional<std::vector<Slot>> match(const Slots& slots, OperandCode leading,
                                       std::span<const OperandCode> codes) {
  std::vector<Slot> matched;
  for (const Slot slot : slots.all) {
    if (slot.kind == Slot::Kind::may_end) {
      if (matched.size() == codes.size()) break;
      continue;
    }
    if (slot.kind == Slot::Kind::same_repeated && codes.size() > slots.all.size()) {
      matched.assign(codes.size() - slots.all.size(), slot);
    }
    matched.push_back(slot);
  }
  if (matched.size() != codes.size()) return std::nullopt;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if ((types_for(matched[i], leading) & only(codes[i])) == 0) return std::nullopt;
  }
  return matched;
}

}  // namespace pinnace::nnapi

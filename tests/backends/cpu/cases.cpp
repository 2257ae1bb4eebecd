#include "backends/cpu/cases.hpp"

#include "ops/clamp.hpp"

namespace pinnace::test {

Quantization Case::quantization(float scale) {
  if (is_float()) return {};
  const std::int64_t zero_point = random.integer(-60, 60) + (dtype == DataType::uint8 ? 128 : 0);
  return {{scale * random.real(0.5F, 2)}, {static_cast<std::int32_t>(zero_point)}};
}

ValueId Case::input(const Shape& shape, const Quantization& given) {
  inputs.push_back(random.tensor(dtype, shape));
  return graph.add_input("input", {dtype, shape, given});
}

std::int64_t Case::channels(std::int64_t most) {
  const std::int64_t kind = random.integer(0, 3);
  if (kind == 0) return random.integer(1, 5);
  return kind == 1 ? 8 * random.integer(1, most / 8) : random.integer(1, most);
}

ops::Rounding Case::rounding() {
  using ops::Rounding;
  return random.pick({Rounding::nearest_even, Rounding::nearest_away, Rounding::fixed_point});
}

ValueId Case::maybe_clamp(ValueId x) {
  if (random.coin()) return x;
  return graph.add(ops::Clamp{random.real(-1, 0), random.real(0.5F, 2)}, {x});
}

}  // namespace pinnace::test

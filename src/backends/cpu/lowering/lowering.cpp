#include "backends/cpu/lowering/lowering.hpp"

#include <utility>

#include "base/text.hpp"
#include "graph/type_check.hpp"
#include "ops/elements.hpp"

namespace pinnace::cpu {

Encoding encoding_of(const TensorType& type, const Bounds& bounds) {
  if (type.dtype == DataType::float32) return {bounds.min, bounds.max, 0};
  const IntegerRange range = range_of(type.dtype);
  const Bounds stored =
      Bounds{static_cast<float>(range.min), static_cast<float>(range.max)}.then(bounds);
  const float zero_point = zero_point_of(type);
  const auto repeated = [&](float value, std::uint32_t mask) {
    const auto bits = static_cast<std::uint32_t>(ops::saturate(value, range));
    return static_cast<std::int32_t>((bits & mask) * (~0U / mask));
  };
  return {stored.min - zero_point,    stored.max - zero_point,    zero_point,
          repeated(stored.min, 0xFF), repeated(stored.max, 0xFF), repeated(zero_point, 0xFFFF)};
}

Step Lowering::step(const char* kernel, std::vector<ValueId> reads) const {
  return {.info = {.kernel = kernel,
                   .multiply_adds = node().op.multiply_adds({operands()}, output_type())},
          .chain = chain,
          .memory = {.reads = std::move(reads), .writes = chain.back()->outputs}};
}

std::vector<Step> only(Step step) {
  std::vector<Step> steps;
  steps.push_back(std::move(step));
  return steps;
}

double Lowering::cycles(std::size_t elements, double per_vector) const {
  return per_vector * static_cast<double>(elements) / static_cast<double>(kernels.lanes);
}

bool is_quantized_bytes(const TensorType& type) {
  return (type.dtype == DataType::int8 || type.dtype == DataType::uint8) &&
         type.quantization.scales.size() == 1;
}

Objection object_to_type(const Graph& graph, ValueId id) {
  const TensorType& type = graph.type(id);
  if (type.dtype == DataType::float32 || is_quantized_bytes(type)) return {};
  const char* detail = type.quantization.is_per_axis() ? " with several scales"
                       : type.quantization.empty()     ? " without quantization"
                                                       : "";
  return fmt::format("it has no kernel for {}{}", type.dtype, detail);
}

double scale_of(const TensorType& type) {
  return type.quantization.empty() ? 1 : type.quantization.scales.front();
}

float zero_point_of(const TensorType& type) {
  return type.quantization.empty() ? 0 : static_cast<float>(type.quantization.zero_points.front());
}

float to_multiplier(double ratio) {
  // Any result past a few hundred saturates, and sums of products of these must stay finite.
  return static_cast<float>(std::min(ratio, 0x1p60));
}

}  // namespace pinnace::cpu

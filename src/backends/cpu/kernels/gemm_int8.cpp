// The int8 matrix kernels, and those that prepare their inputs.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backends/cpu/kernels/streams.hpp"
#include "backends/cpu/kernels/tile.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

using Element = Int8Product::Element;

/// The sum of the bytes in a row. Only a product of bytes needs it.
template <class Product>
HWY_INLINE std::int32_t sum_row(const RowSumsJob& job, const Element* row) {
  if constexpr (sizeof(typename Product::Element) != 1) {
    return 0;
  } else {
    constexpr std::size_t kVector = kLanes * Product::kGroup;
    using Operand = decltype(Product::weights(nullptr));
    const Operand ones{hn::Set(ElementTag{}, 1).raw};
    Int32s sums = hn::Zero(TagOf<std::int32_t>{});
    for (std::size_t segment = 0; segment < job.segments; ++segment) {
      const Element* inputs = row + job.segment_offsets[segment];
      std::size_t k = 0;
      for (; k + kVector <= job.depth; k += kVector) {
        sums = Product::multiply_add(sums, Product::weights(inputs + k), ones);
      }
      if (k == job.depth) continue;
      const Part groups{(job.depth - k) / Product::kGroup};
      const Int32s rest = load(reinterpret_cast<const std::int32_t*>(inputs + k), groups);
      sums = Product::multiply_add(sums, Operand{hn::BitCast(ElementTag{}, rest).raw}, ones);
    }
    return hn::GetLane(hn::SumOfLanes(TagOf<std::int32_t>{}, sums));
  }
}

}  // namespace

void gemm_i8(const GemmJob& job) { gemm<PanelProduct, std::int8_t>(job); }
void gemm_i32(const GemmJob& job) { gemm<PanelProduct, std::int32_t>(job); }

void streams_i8(const GemmJob& job) {
  multiply_streams<std::conditional_t<PINNACE_MULTIPLIES_BYTES, PanelProduct, NarrowProduct>>(job);
}

#if PINNACE_SIMD_VNNI
void gemm_pairs(const GemmJob& job) { gemm<PairProduct, std::int32_t>(job); }
#elif !PINNACE_MULTIPLIES_BYTES
void gemm_narrow(const GemmJob& job) { gemm<NarrowProduct, std::int32_t>(job); }
#endif

void sum_rows(const RowSumsJob& job) {
  for (std::size_t row = 0; row < job.rows; ++row) {
    job.sums[row] =
        sum_row<Int8Product>(job, static_cast<const Element*>(job.input) + job.row_offsets[row]);
  }
}

void stage_i8(const ConvertJob& job) {
  const auto* input = static_cast<const std::int8_t*>(job.input);
  auto* output = static_cast<Element*>(job.output);
  stage_elements(
      job.count,
      [=](auto tag, std::size_t i) { hn::StoreU(load_staged(tag, input + i), tag, output + i); },
      [=](std::size_t i) { output[i] = staged(input[i]); });
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME

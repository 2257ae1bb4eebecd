#include "ops/block_weights.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/elements.hpp"

namespace pinnace::ops {

BlockWeights::BlockWeights(const Bytes& codes, BlockFormat format)
    : DeferredBytes(codes, format.rows, format.depth * sizeof(float)),
      format_(std::move(format)),
      blocks_(divide_up(format_.depth, format_.block_size)) {
  for (Bytes* entries : {&format_.scales.entries, &format_.zero_points.entries}) {
    // Reading them must not have to allocate.
    const Bytes stored = in_any_alignment(*entries);
    *entries = stored.share(stored.span());
  }
}

unsigned BlockWeights::field(const std::byte* packed, std::size_t index) const {
  const std::size_t bit = index * format_.bits;
  return std::to_integer<unsigned>(packed[bit / 8] >> bit % 8) & ((1U << format_.bits) - 1);
}

float BlockWeights::entry(const BlockFormat::List& list, std::size_t row, std::size_t block) const {
  const std::byte* entries = list.entries.data();
  if (list.is_packed) {
    return static_cast<float>(
        field(entries + row * divide_up<std::size_t>(blocks_ * format_.bits, 8), block));
  }
  const std::size_t index = row * blocks_ + block;
  if (float real = 0; list.dtype == DataType::float32) {
    std::memcpy(&real, entries + index * sizeof real, sizeof real);
    return real;
  }
  const TensorType type{list.dtype};
  alignas(double) std::byte aligned[sizeof(double)];
  std::memcpy(aligned, entries + index * size_of(list.dtype), size_of(list.dtype));
  return static_cast<float>(read_stored({&type, aligned}, 0));
}

float BlockWeights::zero_point(std::size_t row, std::size_t block) const {
  if (!format_.zero_points.entries)
    return static_cast<float>(format_.usual_zero_point + sign_bit());
  return entry(format_.zero_points, row, block) + static_cast<float>(sign_bit());
}

void BlockWeights::make(const std::byte* from, std::size_t first, std::size_t count,
                        std::byte* to) const {
  auto* next = reinterpret_cast<float*>(to);
  for (std::size_t row = first; row < first + count; ++row, from += source_row_bytes()) {
    for (std::size_t block = 0, k = 0; k < format_.depth; ++block) {
      const float factor = scale(row, block);
      const float zero = zero_point(row, block);
      for (const std::size_t end = std::min(k + format_.block_size, format_.depth); k < end; ++k) {
        *next++ = (static_cast<float>(field(from, k) ^ sign_bit()) - zero) * factor;
      }
    }
  }
}

std::string BlockWeights::method() const {
  const BlockFormat& f = format_;
  return fmt::format("{} x {} in blocks of {}, {} bits, sign {}, scales {}, zero points {} {} {}",
                     f.rows, f.depth, f.block_size, f.bits, sign_bit(), f.scales.dtype,
                     f.zero_points.dtype, f.zero_points.is_packed, f.usual_zero_point);
}

std::vector<Bytes> BlockWeights::other_sources() const {
  return {format_.scales.entries, format_.zero_points.entries};
}

}  // namespace pinnace::ops

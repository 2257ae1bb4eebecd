#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/deferred_bytes.hpp"
#include "pinnace/types.hpp"

namespace pinnace::ops {

/// Rows of weights of a few bits, with a scale for each block of a row. A byte holds its first
/// weight in its low bits.
struct BlockFormat {
  std::size_t rows = 0;
  std::size_t depth = 0;
  std::size_t block_size = 0;
  std::size_t bits = 0;  ///< 2, 4 or 8.
  bool is_signed = false;

  /// One entry for each block.
  struct List {
    DataType dtype = DataType::uint8;
    Bytes entries;
    bool is_packed = false;  ///< As the weights are, with each row in whole bytes.
  };

  List scales;
  List zero_points;
  unsigned usual_zero_point = 0;  ///< That of every block, if the list has no entries.
};

/// The float32 matrix that such weights stand for. To every pass and backend it is a constant like
/// any other, and one that knows this class can multiply by the few bits instead.
class BlockWeights final : public DeferredBytes {
 public:
  /// `codes` has rows of whole blocks, in whole bytes. It is not empty.
  BlockWeights(const Bytes& codes, BlockFormat format);

  const BlockFormat& format() const { return format_; }
  std::size_t blocks_in_row() const { return blocks_; }

  // A weight is ((code ^ sign_bit) - zero_point) * scale.
  unsigned sign_bit() const { return format_.is_signed ? 1U << (format_.bits - 1) : 0; }
  float scale(std::size_t row, std::size_t block) const {
    return entry(format_.scales, row, block);
  }
  float zero_point(std::size_t row, std::size_t block) const;

  void make(const std::byte* from, std::size_t first, std::size_t count,
            std::byte* to) const override;
  std::string method() const override;
  std::vector<Bytes> other_sources() const override;

 private:
  float entry(const BlockFormat::List& list, std::size_t row, std::size_t block) const;
  unsigned field(const std::byte* packed, std::size_t index) const;

  BlockFormat format_;
  std::size_t blocks_;
};

}  // namespace pinnace::ops

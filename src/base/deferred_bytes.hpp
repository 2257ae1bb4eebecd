#pragma once

// Weights are often stored in one form, held by the graph in a second and packed by a backend into
// a third. If the second is deferred, the backend can take it a slab at a time, in cache:
//
//     mapped file ─► transposed ─► int8 ─► packed
//                    └─ never whole ─┘
//
// Whatever else asks for the bytes gets them whole, as if they had been made at once.

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/allocator_scope.hpp"
#include "base/bytes.hpp"

namespace pinnace {

class Allowance;

/// Fewer bytes cost less to make than to defer.
inline constexpr std::size_t kLeastDeferredBytes = 4096;

/// Rows of bytes, each a function of the same row of a source. Any thread may use it.
class DeferredBytes {
 public:
  /// `rows` is not 0, and divides the size of `source`.
  DeferredBytes(Bytes source, std::size_t rows, std::size_t row_bytes);
  virtual ~DeferredBytes() = default;

  const Bytes& source() const { return source_; }
  std::size_t row_bytes() const { return row_bytes_; }
  std::size_t source_row_bytes() const { return source_.size() / rows_; }
  std::size_t size() const { return rows_ * row_bytes_; }

  /// Makes `count` rows, from the row `first`, which lies at `from` with any alignment.
  virtual void make(const std::byte* from, std::size_t first, std::size_t count,
                    std::byte* to) const = 0;

  // With the source, these two must fix every byte, since caches are keyed by them.
  virtual std::string method() const = 0;
  virtual std::vector<Bytes> other_sources() const { return {}; }

 private:
  friend const std::byte* make_whole(const DeferredBytes& deferred);

  Bytes source_;
  std::size_t rows_;
  std::size_t row_bytes_;

  // The whole is charged as it would have been at first.
  Allocator allocator_;
  std::shared_ptr<Allowance> allowance_;

  mutable std::mutex mutex_;
  mutable std::shared_ptr<std::byte> memory_;
  mutable std::atomic<const std::byte*> whole_ = nullptr;
};

/// `bytes` if they are aligned so, and otherwise a copy, which may be deferred.
Bytes aligned_to(std::size_t alignment, Bytes bytes);

/// The same bytes, for a reader that takes any alignment: it undoes `aligned_to`.
const Bytes& in_any_alignment(const Bytes& bytes);

/// Reads bytes a slab at a time, without making deferred ones whole. It is for one thread.
class SlabReader {
 public:
  /// For slabs of up to `most` bytes. `bytes` outlive it. Only this allocates.
  SlabReader(const Bytes& bytes, std::size_t most);

  /// The result has any alignment, and lasts until the next call.
  const std::byte* read(std::size_t offset, std::size_t size);

 private:
  const Bytes& bytes_;
  std::size_t first_row_ = 0;  ///< Of those that the slab holds.
  std::size_t end_row_ = 0;
  std::shared_ptr<std::byte> slab_;
  std::unique_ptr<SlabReader> source_;
};

/// Tells the system that the pages of a mapped file behind these bytes are not needed for now.
void release_pages(const Bytes& bytes, std::size_t offset, std::size_t size);

}  // namespace pinnace

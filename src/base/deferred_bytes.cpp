#include "base/deferred_bytes.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/allowance.hpp"
#include "base/mapped_file.hpp"
#include "base/sizes.hpp"

namespace pinnace {
namespace {

class AlignedCopy final : public DeferredBytes {
 public:
  explicit AlignedCopy(const Bytes& bytes) : DeferredBytes(bytes, bytes.size(), 1) {}

  void make(const std::byte* from, std::size_t /*first*/, std::size_t count,
            std::byte* to) const override {
    std::memcpy(to, from, count);
  }
  std::string method() const override { return "copy"; }
};

struct DeferredRows {
  std::size_t first;
  std::size_t count;
};

DeferredRows rows_around(const DeferredBytes& deferred, std::size_t offset, std::size_t size) {
  const std::size_t first = offset / deferred.row_bytes();
  return {first, divide_up(offset + size, deferred.row_bytes()) - first};
}

}  // namespace

Bytes::Bytes(std::shared_ptr<const DeferredBytes> deferred)
    : deferred_(std::move(deferred)), size_(deferred_->size()) {}

DeferredBytes::DeferredBytes(Bytes source, std::size_t rows, std::size_t row_bytes)
    : source_(std::move(source)),
      rows_(rows),
      row_bytes_(row_bytes),
      allocator_(current_allocator()),
      allowance_(current_allowance()) {}

const std::byte* make_whole(const DeferredBytes& deferred) {
  if (const std::byte* whole = deferred.whole_.load(std::memory_order_acquire)) return whole;
  const std::lock_guard lock(deferred.mutex_);
  if (deferred.memory_) return deferred.memory_.get();
  const AllocatorScope scope(deferred.allocator_);
  const AllowanceScope limited(deferred.allowance_);
  std::shared_ptr<std::byte> memory = allocate(deferred.size());

  constexpr std::size_t kSlabBytes = 1 << 20;
  const std::size_t pitch = deferred.source_row_bytes();
  const std::size_t most = std::min(divide_up(kSlabBytes, pitch), deferred.rows_);
  SlabReader reader(deferred.source_, most * pitch);
  for (std::size_t first = 0; first < deferred.rows_; first += most) {
    const std::size_t count = std::min(most, deferred.rows_ - first);
    deferred.make(reader.read(first * pitch, count * pitch), first, count,
                  memory.get() + first * deferred.row_bytes_);
    release_pages(deferred.source_, first * pitch, count * pitch);
  }
  deferred.memory_ = std::move(memory);
  deferred.whole_.store(deferred.memory_.get(), std::memory_order_release);
  return deferred.memory_.get();
}

Bytes aligned_to(std::size_t alignment, Bytes bytes) {
  if (reinterpret_cast<std::uintptr_t>(bytes.owner().get()) % alignment == 0) return bytes;
  if (bytes.size() < kLeastDeferredBytes) return Bytes::copy_of(bytes.span());
  return Bytes(std::make_shared<AlignedCopy>(bytes));
}

const Bytes& in_any_alignment(const Bytes& bytes) {
  const auto* copy = dynamic_cast<const AlignedCopy*>(bytes.deferred());
  return copy != nullptr ? copy->source() : bytes;  // NOLINT(*-const-ref-from-parameter)
}

SlabReader::SlabReader(const Bytes& bytes, std::size_t most) : bytes_(in_any_alignment(bytes)) {
  const DeferredBytes* deferred = bytes_.deferred();
  if (deferred == nullptr) return;
  // A slab may begin and end within rows.
  const std::size_t rows =
      std::min(divide_up(most, deferred->row_bytes()) + 1, bytes_.size() / deferred->row_bytes());
  slab_ = allocate(rows * deferred->row_bytes());
  source_ = std::make_unique<SlabReader>(deferred->source(), rows * deferred->source_row_bytes());
}

const std::byte* SlabReader::read(std::size_t offset, std::size_t size) {
  const DeferredBytes* deferred = bytes_.deferred();
  if (deferred == nullptr) return bytes_.data() + offset;
  const auto [first, count] = rows_around(*deferred, offset, size);
  if (first < first_row_ || first + count > end_row_) {
    const std::size_t pitch = deferred->source_row_bytes();
    deferred->make(source_->read(first * pitch, count * pitch), first, count, slab_.get());
    first_row_ = first;
    end_row_ = first + count;
  }
  return slab_.get() + (offset - first_row_ * deferred->row_bytes());
}

void release_pages(const Bytes& bytes, std::size_t offset, std::size_t size) {
  const DeferredBytes* deferred = bytes.deferred();
  if (deferred == nullptr) return release_mapped_pages(bytes, offset, size);
  const auto [first, count] = rows_around(*deferred, offset, size);
  const std::size_t pitch = deferred->source_row_bytes();
  release_pages(deferred->source(), first * pitch, count * pitch);
  if (offset + size < bytes.size()) return;
  for (const Bytes& other : deferred->other_sources()) release_pages(other, 0, other.size());
}

}  // namespace pinnace

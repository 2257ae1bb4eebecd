#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace pinnace {

/// The alignment of all tensor memory that the library allocates: a cache line.
inline constexpr std::size_t kAlignment = 64;

/// Aligned, uninitialized memory; not null, even for a size of 0. Fails with `out_of_memory`, or
/// with `limit_exceeded` if the allowance in force has no room.
std::shared_ptr<std::byte> allocate(std::size_t size);

/// How many bytes from these functions are in use.
std::size_t allocated_bytes() noexcept;

/// The size of a huge page on x86-64, and on Arm with 4 KiB pages.
inline constexpr std::size_t kHugePageBytes = 2 << 20;

/// The same, for memory that every run sweeps. From half a huge page up it asks the system for
/// huge pages, which spare the misses of the TLB and spread evenly over the sets of the caches.
std::shared_ptr<std::byte> allocate_swept(std::size_t size);

/// Aligned memory that is replaced only when it is too small.
class GrowingBuffer {
 public:
  /// Room for `size` bytes. What it held is lost if it grows.
  std::byte* reserve(std::size_t size) {
    if (!memory_ || size > size_) {
      // A decoder needs a little more for each token.
      if (memory_) size += size / 4;
      release();  // So that the old and the new need not both fit.
      memory_ = allocate_swept(size);
      size_ = size;
    }
    return memory_.get();
  }

  /// Frees the memory, and remembers its size.
  void release() { memory_ = nullptr; }

  std::byte* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }
  const std::shared_ptr<std::byte>& owner() const { return memory_; }

 private:
  std::shared_ptr<std::byte> memory_;
  std::size_t size_ = 0;
};

class DeferredBytes;

/// All the bytes of `deferred`, which are made by the first call. It may fail as allocate() does.
const std::byte* make_whole(const DeferredBytes& deferred);

/// Immutable bytes that keep their owner alive, be it an allocation or a mapped file.
/// The default holds nothing, which is not the same as holding zero bytes.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const std::byte> data, std::size_t size)
      : data_(std::move(data)), size_(size) {}

  /// Bytes that are not made until `data` is called: see deferred_bytes.hpp.
  explicit Bytes(std::shared_ptr<const DeferredBytes> deferred);

  static Bytes copy_of(std::span<const std::byte> bytes);

  /// `part`, which lies within these bytes, with the same owner.
  Bytes share(std::span<const std::byte> part) const {
    return {deferred_ ? Owner(deferred_, part.data()) : Owner(data_, part.data()), part.size()};
  }

  explicit operator bool() const { return data_ != nullptr || deferred_ != nullptr; }
  const std::byte* data() const { return deferred_ ? make_whole(*deferred_) : data_.get(); }
  std::size_t size() const { return size_; }
  std::span<const std::byte> span() const { return {data(), size_}; }

  /// One of these two is null.
  const DeferredBytes* deferred() const { return deferred_.get(); }
  const std::shared_ptr<const std::byte>& owner() const { return data_; }

 private:
  using Owner = std::shared_ptr<const std::byte>;

  Owner data_;
  std::shared_ptr<const DeferredBytes> deferred_;
  std::size_t size_ = 0;
};

}  // namespace pinnace

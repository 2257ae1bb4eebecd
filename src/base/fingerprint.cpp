#include "base/fingerprint.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "base/deferred_bytes.hpp"

namespace pinnace {
namespace {

/// A sum of products of words, modulo 2^128.
class WideSum {
 public:
#if defined(__SIZEOF_INT128__)
  void add_product(std::uint64_t a, std::uint64_t b) { sum_ += Wide{a} * b; }
  std::array<std::uint64_t, 2> words() const {
    return {static_cast<std::uint64_t>(sum_), static_cast<std::uint64_t>(sum_ >> 64)};
  }

 private:
  __extension__ using Wide = unsigned __int128;
  Wide sum_ = 0;
#else
  void add_product(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t kLow = UINT32_MAX;
    add((a & kLow) * (b & kLow), (a >> 32) * (b >> 32));
    for (const std::uint64_t cross : {(a & kLow) * (b >> 32), (a >> 32) * (b & kLow)}) {
      add(cross << 32, cross >> 32);
    }
  }
  std::array<std::uint64_t, 2> words() const { return words_; }

 private:
  void add(std::uint64_t low, std::uint64_t high) {
    words_[0] += low;
    words_[1] += high + (words_[0] < low ? 1 : 0);
  }

  std::array<std::uint64_t, 2> words_{};
#endif
};

}  // namespace

std::array<std::uint64_t, 2> Fingerprinter::shrink(const std::byte* block) const {
  const auto masked = [&](std::size_t index) {
    std::uint64_t word = 0;
    std::memcpy(&word, block + index * sizeof word, sizeof word);
    return word + secret_[index];
  };
  WideSum sum;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlockWords; i += 2) sum.add_product(masked(i), masked(i + 1));
  return sum.words();
}

void Fingerprinter::add(std::span<const std::byte> bytes, Hasher& hasher) const {
  constexpr std::size_t kBlockBytes = sizeof(Secret);
  hasher.add_text(std::to_string(bytes.size()));
  std::array<std::byte, kBlockBytes> padded;
  for (std::size_t first = 0; first < bytes.size(); first += kBlockBytes) {
    const std::byte* block = &bytes[first];
    if (const std::size_t left = bytes.size() - first; left < kBlockBytes) {
      std::fill(std::copy_n(block, left, padded.begin()), padded.end(), std::byte{0});
      block = padded.data();
    }
    const std::array sums = shrink(block);
    hasher.add(std::as_bytes(std::span(sums)));
  }
}

void Fingerprinter::add_constant(const Bytes& bytes, Hasher& hasher) const {
  const Bytes& stored = in_any_alignment(bytes);
  hasher.add_text(std::to_string(stored.size()));
  if (const DeferredBytes* deferred = stored.deferred()) {
    hasher.add_text(deferred->method());
    add_constant(deferred->source(), hasher);
    for (const Bytes& other : deferred->other_sources()) add_constant(other, hasher);
    return;
  }
  hasher.add_text("stored");
  for (std::size_t first = 0; first < stored.size(); first += kHugePageBytes) {
    const std::size_t size = std::min(kHugePageBytes, stored.size() - first);
    add(stored.span().subspan(first, size), hasher);
    release_pages(stored, first, size);
  }
}

}  // namespace pinnace

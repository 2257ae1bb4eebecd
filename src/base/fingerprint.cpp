#include "base/fingerprint.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "base/deferred_bytes.hpp"

namespace pinnace {

// NH sums products of pairs of words. Any pairing will do, and this one suits vectors.
std::array<std::uint64_t, 2> Fingerprinter::shrink(const std::byte* block) const {
  constexpr std::size_t kHalf = kBlockWords / 2;
  const auto word_at = [block](std::size_t index) {
    std::uint32_t word = 0;
    std::memcpy(&word, block + index * sizeof word, sizeof word);
    return word;
  };
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  for (std::size_t i = 0; i < kHalf; ++i) {
    const std::uint32_t a = word_at(i);
    const std::uint32_t b = word_at(kHalf + i);
    first += std::uint64_t{a + secret_[i]} * (b + secret_[kHalf + i]);
    second += std::uint64_t{a + secret_[2 * kHalf + i]} * (b + secret_[3 * kHalf + i]);
  }
  return {first, second};
}

void Fingerprinter::add(std::span<const std::byte> bytes, Hasher& hasher) const {
  constexpr std::size_t kBlockBytes = kBlockWords * sizeof(std::uint32_t);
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

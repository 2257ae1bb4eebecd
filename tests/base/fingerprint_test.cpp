#include "base/fingerprint.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <set>
#include <vector>

namespace pinnace {
namespace {

Digest fingerprint_of(const Fingerprinter::Secret& secret, std::span<const std::byte> bytes) {
  Hasher hasher;
  Fingerprinter(secret).add(bytes, hasher);
  return hasher.digest();
}

TEST(Fingerprint, SumsProductsOfPairsIn128Bits) {
  Fingerprinter::Secret secret{};
  secret[0] = 2;
  // The first word wraps around to 1, so the sum is 5 + 2 (2^64 - 1)^2 = 7 - 2^66, modulo 2^128.
  constexpr std::uint64_t kOnes = UINT64_MAX;
  const std::array<std::uint64_t, 6> words{kOnes, 5, kOnes, kOnes, kOnes, kOnes};
  const std::array<std::uint64_t, 2> sum{7, kOnes - 3};
  Hasher expected;
  expected.add_text("48");
  expected.add(std::as_bytes(std::span(sum)));
  EXPECT_EQ(fingerprint_of(secret, std::as_bytes(std::span(words))), expected.digest());
}

TEST(Fingerprint, FollowsEveryPartOfTheBytesAndTheirCount) {
  Fingerprinter::Secret secret;
  std::iota(secret.begin(), secret.end(), 1);
  std::vector<std::byte> bytes(2 * sizeof secret + 11);
  std::set<Digest> seen{fingerprint_of(secret, bytes)};
  for (std::size_t at = bytes.size() - 1; at < bytes.size(); at -= 97) {
    bytes[at] = std::byte{0x80};
    EXPECT_TRUE(seen.insert(fingerprint_of(secret, bytes)).second) << at;
    bytes[at] = std::byte{0};
    EXPECT_TRUE(seen.insert(fingerprint_of(secret, std::span(bytes).first(at))).second) << at;
  }
}

}  // namespace
}  // namespace pinnace

// What libFuzzer calls in each of the four targets for model files.

#include <algorithm>
#include <cstring>
#include <span>

#include "exercise.hpp"
#include "format.hpp"

namespace pinnace::fuzz {
namespace {

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// `donor` may be empty.
std::string changed(std::string_view file, std::string_view donor, Dice& dice) {
  // In place, the damage also reaches what the tree leaves out, such as metadata.
  if (!dice.one_in(16)) {
    try {
      Item root = decode(file);
      if (dice.one_in(16)) return encode(root, &dice);
      if (!donor.empty() && dice.one_in(3)) {
        Item other = decode(donor);
        graft(root, other, dice);
      } else {
        mutate(root, dice);
      }
      if (!dice.one_in(8)) fit_constants(root);
      return encode(root, nullptr);
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  std::string bytes(file);
  damage(bytes, dice);
  return bytes;
}

/// A size of 0 makes libFuzzer try again.
std::size_t hand_over(const std::string& file, std::uint8_t* to, std::size_t most) {
  if (file.size() > most) return 0;
  std::ranges::copy(file, to);
  return file.size();
}

}  // namespace

void fit(Item* blob, const std::vector<Item*>& shape, std::size_t element_size) {
  constexpr std::size_t kMostBytes = 8192;
  std::size_t size = element_size;
  for (const Item* dimension : shape) {
    size = std::min(size * std::min<std::size_t>(dimension->bits, kMostBytes), kMostBytes);
  }
  if (blob == nullptr || element_size == 0 || size == kMostBytes) return;
  if (blob->bytes.empty()) blob->bytes.resize(size);
  while (blob->bytes.size() < size) blob->bytes += blob->bytes;
  blob->bytes.resize(size);
}

}  // namespace pinnace::fuzz

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pinnace::fuzz::exercise(pinnace::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  using namespace pinnace::fuzz;
  Dice dice(seed);
  return hand_over(changed(as_text(data, size), {}, dice), data, most);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                      const std::uint8_t* donor, std::size_t donor_size,
                                      std::uint8_t* to, std::size_t most, unsigned seed) {
  using namespace pinnace::fuzz;
  Dice dice(seed);
  return hand_over(changed(as_text(data, size), as_text(donor, donor_size), dice), to, most);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

#include "harness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>

namespace pinnace::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kRandomBytes = 400;

bool was_given_a_file = false;

}  // namespace

void expect(bool holds, std::string_view fault) {
  if (holds) return;
  fmt::print("finding: {}\n", fault);  // Standard error may be closed, to drop warnings.
  std::fflush(stdout);
  std::abort();
}

bool is_replaying() { return was_given_a_file; }

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "pinnace-fuzz-XXXXXX";
  expect(::mkdtemp(pattern.data()) != nullptr, "there is no temporary folder");
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

void ScratchFolder::clear() const {
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) fs::remove(entry);
}

// NOLINTBEGIN(readability-identifier-naming): these are libFuzzer's names.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

[[gnu::visibility("default")]] int LLVMFuzzerInitialize(int* count, char*** words) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  was_given_a_file = fs::is_regular_file((*words)[*count - 1]) && *count > 1;
  return 0;
}

[[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data,
                                                                   std::size_t size,
                                                                   std::size_t most,
                                                                   unsigned seed) {
  static const auto seeds = kTarget.make_seeds ? kTarget.make_seeds() : std::vector<std::string>();
  std::minstd_rand random(seed);
  if (random() % (seeds.empty() ? 3 : 50) != 0) return LLVMFuzzerMutate(data, size, most);
  if (!seeds.empty()) {
    return seeds[random() % seeds.size()].copy(reinterpret_cast<char*>(data), most);
  }
  size = std::min(kRandomBytes, most);
  std::generate_n(data, size, [&] { return static_cast<std::uint8_t>(random() >> 8U); });
  return size;
}

[[gnu::visibility("default")]] int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                                          std::size_t size) {
  kTarget.try_input({data, size});
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace pinnace::fuzz

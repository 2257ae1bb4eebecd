#include "faults/holdings.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>

#include "pinnace/profiling.hpp"

namespace pinnace::test {
namespace {

double count_mappings_of_files() {
  double count = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" /") != std::string::npos) ++count;
  }
  return count;
}

}  // namespace

Holdings holdings() {
  const auto counter = [](const char* id) { return read_counter(id).front(); };
  const auto descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  return {{"descriptors", static_cast<double>(descriptors)},
          {"mappings", count_mappings_of_files()},
          {"tensor bytes", counter("pinnace/tensor_memory")},
          {"programs", counter("pinnace/programs_loaded") - counter("pinnace/programs_unloaded")},
          {"traces", is_profiling() ? 1 : 0}};
}

}  // namespace pinnace::test

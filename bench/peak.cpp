// Prints, as JSON, the multiply-adds a second of one core.

#include "../cli/profile/peak.hpp"

#include <cstdio>
#include <exception>
#include <string>

namespace {

void print_peak(const char* precision, const pinnace::cli::Peak& peak) {
  std::printf(R"("%s": {"instructions": "%s", "gmacs_per_second": %.4g})", precision,
              std::string(peak.instructions).c_str(), peak.gmacs_per_second);
}

}  // namespace

int main() try {
  const auto [isa, fp32, int8] = pinnace::cli::measure_peaks(std::chrono::milliseconds(250));
  std::printf(R"({"isa": "%s", "peaks": {)", std::string(isa).c_str());
  if (fp32 && int8) {
    print_peak("fp32", *fp32);
    std::printf(", ");
    print_peak("int8", *int8);
  }
  std::puts("}}");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

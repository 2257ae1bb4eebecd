#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

namespace pinnace::cli {
namespace {

constexpr std::size_t kBarWidth = 30;
constexpr const char* kEraseLine = "\r\x1B[K";

}  // namespace

ProgressBar::ProgressBar(std::size_t total)
    : total_(total), is_visible_(total != 0 && isatty(STDERR_FILENO) != 0) {
  show(0);
}

ProgressBar::~ProgressBar() {
  if (is_visible_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::show(std::size_t done) const {
  if (!is_visible_) return;
  const std::string bar(kBarWidth * done / total_, '#');
  std::string line = fmt::format("{}[{:<{}}] {}/{}", kEraseLine, bar, kBarWidth, done, total_);
  if (done != 0) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const double rate = static_cast<double>(done) / elapsed.count();
    const long left = std::lround(static_cast<double>(total_ - done) / rate);
    line += fmt::format(", {:.1f} a second, {}:{:02} left", rate, left / 60, left % 60);
  }
  std::fputs(line.c_str(), stderr);
}

}  // namespace pinnace::cli

#pragma once

#include <chrono>
#include <cstddef>

namespace pinnace::cli {

/// A line on standard error that shows how far the work has come, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Erases the line.
  ~ProgressBar();

  void show(std::size_t done) const;

 private:
  std::size_t total_;
  bool is_visible_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace pinnace::cli

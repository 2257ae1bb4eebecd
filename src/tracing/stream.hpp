#pragma once

#include <filesystem>
#include <optional>

#include "tracing/recording.hpp"
#include "tracing/ticker.hpp"

namespace pinnace::tracing {

/// Empties a recording into a file or a pipe, on a thread of its own, so that no run waits for it.
class Stream {
 public:
  /// A named pipe is not open until it has a reader.
  Stream(const std::filesystem::path& path, Recording& recording);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Writes the rest and closes it. Fails with `unwritable_file` if anything was not written.
  void finish();

 private:
  void write_pending(bool is_last) noexcept;
  void check() const;

  std::filesystem::path path_;
  Recording& recording_;
  int descriptor_;
  int error_number_ = 0;  ///< Of the first failure, after which events are thrown away.
  JsonWriter writer_;
  std::optional<Ticker> ticker_;
};

}  // namespace pinnace::tracing

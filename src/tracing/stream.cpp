#include "tracing/stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <new>
#include <string_view>
#include <system_error>

#include "base/errors.hpp"

namespace pinnace::tracing {
namespace {

constexpr std::chrono::milliseconds kWritingPeriod{50};

/// Returns 0, or the number of the error. A file then ends as it did before, with a whole event.
int write_all(int descriptor, std::string_view text) {
  const off_t old_end = ::lseek(descriptor, 0, SEEK_CUR);
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (const int error_number = errno; written < 0 && error_number != EINTR) {
      [[maybe_unused]] const int fails_for_a_pipe = ::ftruncate(descriptor, old_end);
      return error_number;
    }
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

}  // namespace

Stream::Stream(const std::filesystem::path& path, Recording& recording)
    : path_(path),
      recording_(recording),
      descriptor_(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE)),
      error_number_(descriptor_ < 0 ? errno : 0) {
  check();
  try {
    ticker_.emplace(kWritingPeriod, [this](bool is_last) { write_pending(is_last); });
  } catch (...) {
    ::close(descriptor_);
    throw;
  }
}

void Stream::finish() {
  ticker_.reset();
  check();
}

void Stream::write_pending(bool is_last) noexcept {
  try {
    const Recording::Batches batches = recording_.take();
    if (error_number_ == 0) {
      for (const auto& batch : batches) writer_.add(*batch);
      if (is_last) writer_.finish(recording_.dropped());
      error_number_ = write_all(descriptor_, writer_.take());
    }
  } catch (const std::bad_alloc&) {
    error_number_ = ENOMEM;
  }
  if (is_last && ::close(descriptor_) != 0 && error_number_ == 0) error_number_ = errno;
}

void Stream::check() const {
  if (error_number_ == 0) return;
  fail(error_number_ == ENOMEM ? ErrorCode::out_of_memory : ErrorCode::unwritable_file,
       "{}: cannot write the trace: {}", path_.native(),
       std::generic_category().message(error_number_));
}

}  // namespace pinnace::tracing

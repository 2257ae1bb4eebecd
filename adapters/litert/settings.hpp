#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "option_values.hpp"
#include "pinnace/program.hpp"
#include "profiler.hpp"

namespace pinnace::litert {

/// What a delegate has been told. The interpreters that use it share this, from any thread.
class Settings {
 public:
  /// Throws for a backend that is unknown, or that refuses its options.
  explicit Settings(const OptionValues& values);

  /// For an interpreter that has this thread count.
  CompileOptions compile_options(int host_threads) const;
  std::size_t threads(int host_threads) const;

  bool lists(std::string_view backend) const;
  bool allows_fallback() const { return allows_fallback_; }
  bool wants_report() const { return wants_report_; }

  /// Prints what costs the user no more than time, unless it has been said before.
  void notice(const std::string& text) const;

 private:
  void choose_backends(const std::vector<std::string>& wanted);
  void translate_backend_keys(const OptionValues& values);

  CompileOptions options_;
  std::optional<Profiler> profiler_;
  bool allows_fallback_ = true;
  bool wants_report_ = false;
  bool is_quiet_ = false;
  mutable std::mutex mutex_;
  mutable std::set<std::string> noticed_;
};

/// Writes a line to the standard error, as the host's callback is gone once a delegate is made.
void print(std::string_view text) noexcept;

}  // namespace pinnace::litert

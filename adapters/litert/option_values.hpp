// The keys that the delegate has, and the text that each accepts.

#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pinnace::litert {

using Option = std::pair<std::string_view, std::string_view>;

/// Options whose keys and values have been checked. Of a key that repeats, the last counts.
class OptionValues {
 public:
  explicit OptionValues(std::span<const Option> options);

  bool has(std::string_view key) const { return values_.contains(key); }

  /// For a key that was not given, these are empty, false and 0.
  std::string text(std::string_view key) const;
  std::vector<std::string> list(std::string_view key) const;
  bool is_on(std::string_view key) const;
  std::size_t number(std::string_view key) const;

  /// From the keys of the form BACKEND.NAME.
  const auto& backend_options() const { return backend_options_; }

  /// A sentence for each option that is on and has no effect.
  const std::vector<std::string>& losses() const { return losses_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
  std::map<std::string, std::map<std::string, std::string>> backend_options_;
  std::vector<std::string> losses_;
};

}  // namespace pinnace::litert

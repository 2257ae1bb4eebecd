#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace pinnace::cli {

/// Ends the command with status 1 and this message.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> format, const Args&... arguments) {
  throw std::runtime_error(fmt::vformat(format, fmt::make_format_args(arguments...)));
}

/// Calls `work`. If that fails, puts `context` in front of the message.
template <class Work>
auto with_context(std::string_view context, const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    fail("{}: {}", context, error.what());
  }
}

/// `text` with escapes for control characters and invalid UTF-8, so that it is safe in a terminal.
std::string printable(std::string_view text);

/// Prints "pinnace: KIND: MESSAGE" on standard error.
void report(std::string_view kind, std::string_view message);

/// Such as "1 input" or "2 inputs".
std::string counted(std::size_t count, std::string_view noun);

/// Such as "12.5%" for 0.125.
std::string as_percent(double share, int decimals);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// `text` without any of `unwanted` at either end.
std::string_view trim(std::string_view text, std::string_view unwanted = " \t");

/// The pieces between any of `separators`, less the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// With ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// The number that the whole of `text` spells, if `Number` can hold it.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

using Row = std::vector<std::string>;

/// Lines up printable cells. `alignment` has '<' (left) or '>' (right) for each column.
std::string table(std::string_view alignment, const std::vector<Row>& rows,
                  std::string_view indent = "");

}  // namespace pinnace::cli

#include "text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace pinnace::cli {

std::string printable(std::string_view text) {
  std::string result;
  while (true) {
    // fmt would also escape these two, which are harmless.
    const std::size_t end = text.find_first_of("\"\\");
    const std::string quoted = fmt::format("{:?}", std::string(text.substr(0, end)));
    result.append(quoted, 1, quoted.size() - 2);
    if (end == std::string_view::npos) return result;
    result += text[end];
    text.remove_prefix(end + 1);
  }
}

void report(std::string_view kind, std::string_view message) {
  std::fputs(fmt::format("pinnace: {}: {}\n", kind, printable(message)).c_str(), stderr);
}

std::string as_percent(double share, int decimals) {
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string counted(std::size_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string_view trim(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    pieces.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at = text.find_first_not_of(separators, at + pieces.back().size());
  }
  return pieces;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

std::string table(std::string_view alignment, const std::vector<Row>& rows,
                  std::string_view indent) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], printable(row[i]).size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      line += alignment[i] == '<' ? fmt::format("{:<{}}  ", cell, widths[i])
                                  : fmt::format("{:>{}}  ", cell, widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace pinnace::cli

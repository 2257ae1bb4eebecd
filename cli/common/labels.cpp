#include "labels.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>

#include "files.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kDigits = "0123456789";

/// What follows the digits that start `line` and a separator; empty if it is not of that form.
std::string_view after_number(std::string_view line) {
  const std::size_t end = line.find_first_not_of(kDigits);
  if (end == 0 || end == std::string_view::npos) return {};
  const std::size_t name = line.find_first_not_of(" \t:,;", end);
  return name == end || name == std::string_view::npos ? "" : line.substr(name);
}

/// The names of "12 stop sign" lines at their indices, if all lines have distinct ones up to
/// `most`.
std::optional<Names> by_index(const Names& lines, std::size_t most) {
  Names names;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    const std::string_view name = after_number(line);
    std::size_t index = most + 1;
    std::from_chars(line.data(), line.data() + line.size(), index);
    if (name.empty() || index > most) return std::nullopt;
    names.resize(std::max(names.size(), index + 1));
    if (!names[index].empty()) return std::nullopt;
    names[index] = name;
  }
  return names;
}

bool is_background(const std::string& line) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"", "???", "background", "dummy", "unlabeled"});
  return std::ranges::count(kNames, lower_case(trim(without_synset(line), "_"))) != 0;
}

/// One line for each class, numbered from 1. The numbers may be indices, or belong to the names.
Names numbered_from_one(const Names& lines, Names indexed) {
  indexed.erase(indexed.begin());
  if (!std::ranges::equal(indexed, lines, {}, {}, after_number)) {
    fail(
        "the lines are numbered from 1 but out of order, so it is unclear whether the numbers are "
        "indices; start each line with its class's index from 0");
  }
  const bool are_distinct = std::set(indexed.begin(), indexed.end()).size() == indexed.size();
  return are_distinct ? indexed : lines;  // As for "1 euro" and "2 euro".
}

Names parse_labels(Names names, std::size_t classes, Background background) {
  if (auto indexed = by_index(names, classes)) {
    const bool is_from_one =
        names.size() == classes && indexed->size() == classes + 1 && indexed->front().empty();
    names = is_from_one ? numbered_from_one(names, std::move(*indexed)) : std::move(*indexed);
  } else if (names.size() != classes) {
    std::erase(names, "");  // Blank lines hold a class's place only if the count says so.
  }

  if (names.empty()) fail("the file has no labels");
  if (names.size() == classes + 1 && is_background(names.front())) names.erase(names.begin());
  if (names.size() + 1 == classes && background == Background::possible &&
      !is_background(names.front())) {
    report("warning", fmt::format("{} for {}: taking class 0 to be the background",
                                  counted(names.size(), "label"), counted(classes, "class")));
    names.insert(names.begin(), "background");
  }
  if (names.size() != classes) {
    fail("the file has {}, but the model has {}", counted(names.size(), "label"),
         counted(classes, "class"));
  }
  return names;
}

}  // namespace

Labels read_labels(const std::string& path) { return {path, read_lines(path)}; }

std::optional<Labels> own_labels(const TensorInfo& output) {
  if (output.metadata.labels.empty()) return std::nullopt;
  return Labels{"the model's labels", output.metadata.labels};
}

std::vector<std::string> class_lines(const Labels& labels, std::size_t classes,
                                     Background background) {
  return with_context(labels.source,
                      [&] { return parse_labels(labels.lines, classes, background); });
}

std::string without_synset(const std::string& line) {
  const bool has_id = line.starts_with('n') && line.find_first_not_of(kDigits, 1) == kSynsetLength;
  const std::string_view name = has_id ? after_number(std::string_view(line).substr(1)) : "";
  return name.empty() ? line : std::string(name);
}

std::vector<std::string> class_names(const Labels& labels, std::size_t classes,
                                     Background background) {
  std::vector<std::string> names = class_lines(labels, classes, background);
  std::ranges::transform(names, names.begin(), without_synset);
  return names;
}

}  // namespace pinnace::cli

#include "class_map.hpp"

#include <algorithm>
#include <utility>

#include "text.hpp"

namespace pinnace::cli {
namespace {

using Truths = std::map<std::string, std::vector<std::size_t>>;

/// All that may stand for the class of a line such as "n01440764 tench, Tinca tinca".
std::set<std::string> aliases_of(const std::string& line) {
  const std::string name = without_synset(line);
  std::set<std::string> aliases{line, name};
  if (name != line) aliases.insert(line.substr(0, kSynsetLength));
  const std::string_view synonyms = std::string_view(name).substr(name.rfind(':') + 1);
  for (const std::string_view synonym : split(synonyms, ",")) aliases.emplace(trim(synonym));
  return aliases;
}

/// As a folder's name might spell it.
std::string folded(std::string_view name) {
  std::string plain = lower_case(name);
  std::ranges::replace(plain, '_', ' ');
  return plain;
}

/// The classes of those labels that name any. Spelling counts only where some class has it exactly.
Truths by_name(const std::set<std::string>& labels, const std::vector<std::string>& lines) {
  std::map<std::string, std::set<std::size_t>> exact;
  std::map<std::string, std::set<std::size_t>> loose;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    for (const std::string& alias : aliases_of(lines[index])) {
      exact[alias].insert(index);
      loose[folded(alias)].insert(index);
    }
  }
  Truths truths;
  for (const std::string& label : labels) {
    const std::set<std::size_t>& found =
        exact.contains(label) ? exact[label] : loose[folded(label)];
    if (!found.empty()) truths[label].assign(found.begin(), found.end());
  }
  return truths;
}

void warn_of_shared_names(const Truths& truths) {
  for (const auto& [label, classes] : truths) {
    if (classes.size() == 1) continue;
    report("warning", fmt::format("the label '{}' names {}, and any of them counts as right", label,
                                  counted(classes.size(), "class")));
  }
}

bool is_index(const std::string& label) { return parse_number<std::int32_t>(label).has_value(); }

Truths by_number(const std::set<std::string>& labels, std::size_t classes, std::int64_t offset) {
  Truths truths;
  for (const std::string& label : labels) {
    if (!is_index(label)) fail("--label-offset needs labels that are numbers, not '{}'", label);
    const std::int64_t index = *parse_number<std::int32_t>(label) + offset;
    if (index < 0 || std::cmp_greater_equal(index, classes)) {
      fail("the data has {}, one of which stands for class {}, but the model has {}, from 0 to {}",
           counted(labels.size(), "label"), index, counted(classes, "class"), classes - 1);
    }
    truths[label] = {static_cast<std::size_t>(index)};
  }
  return truths;
}

/// As torchvision and Keras number the folders that they train on.
ClassMap in_sorted_order(const std::set<std::string>& labels, std::size_t classes) {
  const bool has_background = labels.size() + 1 == classes;
  if (labels.size() != classes && !has_background) {
    fail("the data has {}, but the model has {}; --labels names them",
         counted(labels.size(), "label"), counted(classes, "class"));
  }
  report("warning", fmt::format("without --labels, the classes are taken to be {}the data's labels "
                                "in sorted order",
                                has_background ? "a background and then " : ""));
  ClassMap map;
  if (has_background) map.names.emplace_back("background");
  for (const std::string& label : labels) {
    map.truths[label] = {map.names.size()};
    map.names.push_back(label);
  }
  return map;
}

}  // namespace

ClassMap map_classes(const std::set<std::string>& labels, std::size_t classes,
                     const std::optional<Labels>& model_labels,
                     std::optional<std::int64_t> offset) {
  const bool may_be_indices = offset || std::ranges::all_of(labels, is_index);
  ClassMap map;
  if (model_labels) {
    const auto lines = class_lines(*model_labels, classes, Background::possible);
    for (const std::string& line : lines) map.names.push_back(without_synset(line));
    map.truths = by_name(labels, lines);
    if (!offset && map.truths.size() == labels.size()) {
      warn_of_shared_names(map.truths);
      return map;
    }
    if (!may_be_indices) {
      const auto is_known = [&map](const std::string& label) { return map.truths.contains(label); };
      fail("{} names {} of the data's {}, and not '{}'", model_labels->source, map.truths.size(),
           counted(labels.size(), "label"), *std::ranges::find_if_not(labels, is_known));
    }
  }
  if (!may_be_indices) return in_sorted_order(labels, classes);
  map.names.resize(classes);
  map.truths = by_number(labels, classes, offset.value_or(0));
  map.is_by_number = true;
  return map;
}

}  // namespace pinnace::cli

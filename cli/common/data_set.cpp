#include "data_set.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "files.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

namespace fs = std::filesystem;

/// Some cannot be decoded, and are here so that they keep their places and are reported.
constexpr auto kSampleExtensions =
    std::to_array<std::string_view>({".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff",
                                     ".webp", ".heic", ".avif", ".npy", ".raw", ".bin"});

bool has_sample_extension(std::string_view name) {
  const std::string lowered = lower_case(name);
  return std::ranges::any_of(kSampleExtensions,
                             [&](std::string_view end) { return lowered.ends_with(end); });
}

/// What file managers and archivers leave in folders.
bool is_litter(const fs::path& path) {
  const std::string name = lower_case(path.filename().native());
  return name.starts_with('.') || name == "thumbs.db" || name == "desktop.ini" ||
         name == "__macosx";
}

/// In the order of their names' bytes.
std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!is_litter(entry.path())) entries.push_back(entry.path());
  }
  if (error) fail("{}: cannot open the folder: {}", folder.native(), error.message());
  std::ranges::sort(entries);
  return entries;
}

/// Those directly in `folder`, without labels.
std::vector<Sample> loose_pictures(const fs::path& folder) {
  std::vector<Sample> samples;
  for (const fs::path& path : sorted_entries(folder)) {
    if (has_sample_extension(path.native()) && !fs::is_directory(path)) samples.push_back({path});
  }
  return samples;
}

void add_class(const fs::path& folder, const std::string& label, std::vector<Sample>& samples) {
  for (const fs::path& path : sorted_entries(folder)) {
    if (fs::is_directory(path)) {
      add_class(path, label, samples);
    } else {
      samples.push_back({path, label});
    }
  }
}

DataSet from_class_folders(const std::string& root) {
  DataSet data;
  for (const fs::path& path : sorted_entries(root)) {
    if (!fs::is_directory(path)) continue;
    data.labels.insert(path.filename());
    add_class(path, path.filename(), data.samples);
  }
  if (data.labels.empty()) {
    fail("{} has no folder for each class; --truth names a file with its pictures' labels", root);
  }
  if (const std::size_t loose = loose_pictures(root).size(); loose != 0) {
    report("warning", fmt::format("{}: leaving out {} outside the folders of the classes", root,
                                  counted(loose, "picture")));
  }
  return data;
}

/// Splits "cats/a b.jpg tabby cat" after the extension, since both parts may hold separators. A
/// spreadsheet's quotes are dropped.
std::optional<Sample> split_entry(std::string_view line) {
  constexpr std::string_view kSeparators = " \t,;\"";
  for (std::size_t at = line.find_first_of(kSeparators); at != std::string_view::npos;
       at = line.find_first_of(kSeparators, at + 1)) {
    if (!has_sample_extension(line.substr(0, at))) continue;
    return Sample{std::string(trim(line.substr(0, at), "\"")),
                  std::string(trim(line.substr(at), kSeparators))};
  }
  return std::nullopt;
}

/// The first line may be a heading, such as "file,label".
bool is_list(const std::vector<std::string>& lines) {
  return (!lines.empty() && split_entry(lines[0])) || (lines.size() > 1 && split_entry(lines[1]));
}

/// A list that was made on Windows has backslashes between folders.
fs::path listed_path(const fs::path& folder, std::string file) {
  std::error_code is_missing;
  if (file.find('\\') != std::string::npos && !fs::exists(folder / file, is_missing)) {
    std::ranges::replace(file, '\\', '/');
  }
  return folder / file;
}

DataSet from_list(const std::vector<std::string>& lines, const std::string& list,
                  const fs::path& folder) {
  DataSet data;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::optional<Sample> entry = split_entry(lines[i]);
    const bool is_heading =
        i == 0 && !entry && is_list(lines) && lines[0].find('.') == std::string::npos;
    if (lines[i].empty() || is_heading) continue;
    if (!entry || entry->label.empty()) {
      fail("{}, line {}: expected a picture's file and then its label, given '{:.80}'", list, i + 1,
           lines[i]);
    }
    data.samples.push_back({listed_path(folder, entry->file), entry->label});
    data.labels.insert(entry->label);
  }
  return data;
}

/// With its last number filled in.
SampleRange within(SampleRange range, std::size_t found) {
  if (std::max(range.first, range.last) > found) {
    fail("the range goes to sample {}, but the data has {}", std::max(range.first, range.last),
         counted(found, "sample"));
  }
  return {range.first, range.last == 0 ? found : range.last};
}

/// `lines` has a label for each picture or, as Arm NN reads it, for each of the range.
DataSet from_label_column(const std::vector<std::string>& lines, const DataSource& source) {
  DataSet data{.samples = loose_pictures(source.path)};
  if (data.samples.empty()) fail("{} has no pictures directly in it", source.path);
  const auto [first, last] = within(source.range, data.samples.size());
  const bool is_whole = lines.size() == data.samples.size();
  if (!is_whole && lines.size() != last - first + 1) {
    fail("{} has {}, but {} has {}", *source.truth, counted(lines.size(), "label"), source.path,
         counted(data.samples.size(), "picture"));
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty()) fail("{}, line {}: the label is blank", *source.truth, i + 1);
    data.samples[is_whole ? i : first - 1 + i].label = lines[i];
    data.labels.insert(lines[i]);
  }
  return data;
}

DataSet whole_data_set(const DataSource& source) {
  if (source.truth) {
    const std::vector<std::string> lines = read_lines(*source.truth);
    return is_list(lines) ? from_list(lines, *source.truth, source.path)
                          : from_label_column(lines, source);
  }
  if (fs::is_directory(source.path)) return from_class_folders(source.path);
  return from_list(read_lines(source.path), source.path, fs::path(source.path).parent_path());
}

std::set<std::size_t> read_exclusions(const std::string& path, std::size_t found) {
  std::set<std::size_t> numbers;
  if (fs::is_regular_file(path) && fs::is_empty(path)) return numbers;
  for (const std::string& line : read_lines(path)) {
    for (const std::string_view word : split(line, " \t,")) {
      const std::size_t number = parse_number<std::size_t>(word).value_or(0);
      if (number < 1 || number > found) {
        fail("{}: '{:.40}' is not the number of a sample, from 1 to {}", path, word, found);
      }
      numbers.insert(number);
    }
  }
  return numbers;
}

}  // namespace

std::optional<SampleRange> parse_range(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto first = parse_number<std::size_t>(text.substr(0, colon));
  const auto last = parse_number<std::size_t>(text.substr(colon + 1));
  if (!first || !last || *first == 0 || (*last != 0 && *last < *first)) return std::nullopt;
  return SampleRange{*first, *last};
}

DataSet read_data_set(const DataSource& source) {
  DataSet data = whole_data_set(source);
  std::vector<Sample> all = std::exchange(data.samples, {});
  data.found = all.size();
  if (all.empty()) fail("{} has no samples", source.path);
  const auto [first, last] = within(source.range, data.found);
  const auto excluded =
      source.exclusions ? read_exclusions(*source.exclusions, data.found) : std::set<std::size_t>();
  for (std::size_t number = first; number <= last; ++number) {
    if (excluded.contains(number)) {
      ++data.excluded;
    } else {
      data.samples.push_back(std::move(all[number - 1]));
    }
  }
  if (data.samples.empty()) fail("every sample of the range is excluded");
  return data;
}

}  // namespace pinnace::cli

// The readers of what describes pictures: label files, lists of samples, and EXIF data. An input is
// a file, and then three bytes that choose the reader and its settings. A 0 ends each file but the
// last, where a reader takes several.

#include "labels.hpp"

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <utility>

#include "class_map.hpp"
#include "data_set.hpp"
#include "exif.hpp"
#include "files.hpp"
#include "harness.hpp"
#include "text.hpp"

namespace pinnace::fuzz {
namespace {

using namespace std::string_literals;

enum class Subject : std::uint8_t { labels, class_map, list, truth, exif };

constexpr std::size_t kPictures = 3;

std::string_view take_file(std::string_view& files) {
  const std::string_view file = files.substr(0, files.find('\0'));
  files.remove_prefix(std::min(file.size() + 1, files.size()));
  return file;
}

void try_labels(std::string_view file, std::size_t classes, bool may_have_background) {
  const auto background =
      may_have_background ? cli::Background::possible : cli::Background::excluded;
  const cli::Labels labels{"labels", cli::split_lines(file)};
  const std::vector<std::string> names = cli::class_names(labels, classes, background);
  expect(names.size() == classes, "there is not one name for each class");
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  for (const std::string& name : names) {
    expect(std::ranges::none_of(cli::printable(name), is_control), "a name can drive a terminal");
  }
  const std::string from_windows = "\xEF\xBB\xBF" + cli::join(labels.lines, "\r\n") + "\r\n";
  expect(cli::split_lines(from_windows) == labels.lines, "line endings change the labels");
}

void try_class_map(std::string_view files, std::size_t classes, std::size_t setting) {
  const std::vector<std::optional<std::int64_t>> offsets{std::nullopt, 0, 1, -1, 1'000'000};
  const std::vector<std::string> lines = cli::split_lines(take_file(files));
  const std::set<std::string> labels(lines.begin(), lines.end());
  std::optional<cli::Labels> of_model;
  if (!files.empty()) of_model = {"labels", cli::split_lines(files)};
  const cli::ClassMap map =
      cli::map_classes(labels, classes, of_model, offsets[setting % offsets.size()]);
  expect(map.names.size() == classes, "there is not one name for each class");
  for (const std::string& label : labels) {
    const auto found = map.truths.find(label);
    expect(found != map.truths.end() && !found->second.empty(), "a label has no class");
    expect(std::ranges::max(found->second) < classes, "a label's class is not the model's");
  }
}

void try_data_set(std::string_view files, bool is_truth) {
  static const ScratchFolder folder;
  static const ScratchFolder pictures;
  for (static std::size_t made = 0; made < kPictures; ++made) {
    pictures.write(fmt::format("{}.jpg", made), "");
  }
  cli::DataSource source{.path = folder.write("list", take_file(files))};
  if (is_truth) source.truth = std::exchange(source.path, pictures.path());
  source.range = cli::parse_range(take_file(files)).value_or(cli::SampleRange());
  if (!files.empty()) source.exclusions = folder.write("exclusions", files);

  const cli::DataSet data = cli::read_data_set(source);
  const std::size_t last = source.range.last == 0 ? data.found : source.range.last;
  expect(!data.samples.empty(), "there are no samples");
  expect(data.samples.size() + data.excluded == last - source.range.first + 1, "a sample is lost");
  for (const auto& [file, label] : data.samples) {
    expect(!label.empty() && data.labels.contains(label), "a sample has no label");
  }
}

void try_description(FuzzedDataProvider data) try {
  const auto subject =
      static_cast<Subject>(data.ConsumeIntegralInRange(0, static_cast<int>(Subject::exif)));
  const auto classes = data.ConsumeIntegralInRange<std::size_t>(0, 15);
  const auto setting = data.ConsumeIntegral<std::uint8_t>();
  const std::vector<char> bytes = data.ConsumeRemainingBytes<char>();
  const std::string_view files(bytes.data(), bytes.size());
  switch (subject) {
    case Subject::labels: return try_labels(files, classes, setting % 2 != 0);
    case Subject::class_map: return try_class_map(files, classes, setting);
    case Subject::list:
    case Subject::truth: return try_data_set(files, subject == Subject::truth);
    case Subject::exif: cli::jpeg_orientation(files); cli::png_orientation(files);
  }
} catch (const std::runtime_error& refusal) {
  expect(*refusal.what() != '\0', "a refusal names no cause");
}

std::vector<std::string> description_seeds() {
  std::vector<std::string> seeds;
  const auto add = [&](Subject subject, const std::string& files) {
    seeds.push_back(files + '\0' + static_cast<char>(kPictures) + static_cast<char>(subject));
  };
  for (const std::string& labels :
       {"cat\ndog\nsea lion\n"s, "background\ncat\ndog\neel"s, "2 eel\n0: cat\n"s, "0\n1\n2"s,
        "1 euro\n2 euro\n3 euro"s, "n01440764 tench, Tinca\nn01443537 carp\nn01484850 shark"s}) {
    add(Subject::labels, labels);
    add(Subject::class_map, labels);
    add(Subject::class_map, "Sea_Lion\ncat\0"s + labels);
    add(Subject::truth, labels);
  }
  for (const Subject subject : {Subject::list, Subject::truth}) {
    add(subject, "file,label\n\"a b.JPG\",cat\ndogs\\b.png dog\nc.npy;2\n\0"s + "1:3\0"s + "2");
  }
  // One entry, which is the orientation.
  const std::string tiff = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0"s;
  add(Subject::exif, "\xFF\xD8\xFF\xE0\0\x02\xFF\xE1\0\x1E"s + "Exif\0\0"s + tiff);
  add(Subject::exif, "\x89PNG\r\n\x1A\n\0\0\0\0IHDR0000\0\0\0\x16"s + "eXIf" + tiff);
  return seeds;
}

}  // namespace

extern const Target kTarget{try_description, description_seeds};

}  // namespace pinnace::fuzz

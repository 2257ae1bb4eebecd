#pragma once

// Finds labelled files. docs/accuracy.md describes the layouts.

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pinnace::cli {

/// Samples by their numbers, which count from 1. Both ends are included.
struct SampleRange {
  std::size_t first = 1;
  std::size_t last = 0;  ///< 0 stands for the last there is.
};

/// From such as "101:200".
std::optional<SampleRange> parse_range(std::string_view text);

struct DataSource {
  std::string path;                  ///< A folder, or a list of files and labels.
  std::optional<std::string> truth;  ///< A file with the labels of the pictures in that folder.
  SampleRange range;
  std::optional<std::string> exclusions;  ///< A file with the numbers of samples to leave out.
};

struct Sample {
  std::string file;
  std::string label;
};

struct DataSet {
  std::vector<Sample>
      samples;  ///< Those of the range that are not excluded. There is one at least.
  std::set<std::string> labels;  ///< Of the whole source, so that a range changes no one's class.
  std::size_t found = 0;         ///< The samples in the whole source.
  std::size_t excluded = 0;      ///< Those of the range that are.
};

DataSet read_data_set(const DataSource& source);

}  // namespace pinnace::cli

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "labels.hpp"

namespace pinnace::cli {

/// How the labels of a data set stand for the classes of a model.
struct ClassMap {
  std::vector<std::string> names;  ///< One for each class.
  std::map<std::string, std::vector<std::size_t>>
      truths;                 ///< By label, the classes that are right.
  bool is_by_number = false;  ///< Whether the labels were taken as indices.
};

/// Takes all of `labels` in one way: as names among the model's, or else as indices to which
/// `offset` is added, or, if the model has no names, in their sorted order.
ClassMap map_classes(const std::set<std::string>& labels, std::size_t classes,
                     const std::optional<Labels>& model_labels, std::optional<std::int64_t> offset);

}  // namespace pinnace::cli

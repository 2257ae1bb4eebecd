#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "pinnace/model.hpp"

namespace pinnace::cli {

/// Whether class 0 of a model can be a background that its label file leaves out.
enum class Background { possible, excluded };

/// The lines of a label file, or the labels of a model's metadata.
struct Labels {
  std::string source;  ///< For messages.
  std::vector<std::string> lines;
};

Labels read_labels(const std::string& path);

/// Those that the model's file gives to `output`, if it gives any.
std::optional<Labels> own_labels(const TensorInfo& output);

/// The line of each of a model's `classes`, less any index.
std::vector<std::string> class_lines(const Labels& labels, std::size_t classes,
                                     Background background);

/// The characters in a WordNet id, such as "n01440764".
inline constexpr std::size_t kSynsetLength = 9;

/// "tench" for "n01440764 tench", as ImageNet's own list has it.
std::string without_synset(const std::string& line);

/// A name for each of a model's `classes`.
std::vector<std::string> class_names(const Labels& labels, std::size_t classes,
                                     Background background);

}  // namespace pinnace::cli

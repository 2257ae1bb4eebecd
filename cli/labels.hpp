#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pinnace::cli {

/// Whether class 0 of a model can be a background that its label file leaves out.
enum class Background { possible, excluded };

/// A name for each of a model's `classes`, from the text file at `path`.
std::vector<std::string> read_labels(const std::string& path, std::size_t classes,
                                     Background background);

}  // namespace pinnace::cli

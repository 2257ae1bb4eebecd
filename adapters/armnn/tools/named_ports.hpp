#pragma once

// The flags that name a model's inputs and outputs, and give their shapes.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/model.hpp"

namespace pinnace::armnn_tools {

/// The position of each of `names` among `ports`, or with no names all positions. `kind` is "input"
/// or "output".
std::vector<std::size_t> positions_of(const std::vector<TensorInfo>& ports,
                                      const std::vector<std::string>& names, std::string_view kind);

/// `model` for inputs of `shapes`, each D,D,... They are in the order of `names`, or else its own.
Model with_shapes(const Model& model, const std::vector<std::string>& names,
                  const std::vector<std::string>& shapes);

}  // namespace pinnace::armnn_tools

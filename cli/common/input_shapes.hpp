#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/model.hpp"

namespace pinnace::cli {

/// From such as "1,224,224,3".
Shape parse_sizes(const std::string& text);

/// The position of `name` among a model's inputs or outputs. `kind` says which, for a message.
std::size_t index_of(const std::vector<TensorInfo>& tensors, std::string_view name,
                     std::string_view kind);

/// `model` for inputs of these shapes, each [NAME=]D,D,... One without a name is for the input at
/// its own position.
Model with_input_shapes(const Model& model, const std::vector<std::string>& words);

}  // namespace pinnace::cli

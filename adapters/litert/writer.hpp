// Writes nodes of the host as a .tflite model, so that the importer alone says what they mean.

#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "host_graph.hpp"
#include "pinnace/model.hpp"

namespace pinnace::litert {

/// What a model is made of: nodes in the graph's order, and the tensors that it must give.
struct Piece {
  std::vector<Position> nodes;
  std::vector<int> outputs;

  auto operator<=>(const Piece&) const = default;
};

/// A model, and the host's tensors for its inputs and outputs.
struct BoundModel {
  Model model;
  std::vector<int> inputs;
  std::vector<int> outputs;

  /// Variable tensors. They are among the inputs, and their new values follow the outputs.
  std::vector<int> states;
};

/// Declines a tensor that cannot be written.
void check_tensor(const abi::Tensor& tensor);

/// A tensor's name in a model, and so that of the layer whose first output it is.
std::string tensor_name(int tensor);

/// An input that is in `shapes` gets that shape, and any other the one that the host declares.
BoundModel to_model(const HostGraph& graph, const Piece& piece,
                    const std::map<int, Shape>& shapes = {});

}  // namespace pinnace::litert

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/armnn/read/file.hpp"

namespace pinnace::armnn_file {

/// Where an input slot's tensor comes from.
struct Wire {
  std::size_t layer = 0;  ///< A place in the list that `read_layers` gives.
  std::size_t slot = 0;
  const schema::TensorType* seen_as = nullptr;  ///< Null unless the slot overrides the type.
};

/// A layer of a file, with its slots in order and checked.
struct StoredLayer {
  schema::Layer kind = schema::Layer::NONE;
  const void* table = nullptr;
  std::string name;  ///< Made up, if the file gives none.
  std::int32_t binding_id = 0;
  std::vector<Wire> inputs;
  std::vector<const schema::TensorType*> outputs;

  /// Such as "Convolution2d layer 'stem'", for messages.
  std::string describe() const;
};

/// In the order of the file.
std::vector<StoredLayer> read_layers(File& file);

/// The places of all layers, each after those that it reads and otherwise as they stand.
std::vector<std::size_t> running_order(const std::vector<StoredLayer>& layers);

}  // namespace pinnace::armnn_file

#pragma once

#include <memory>
#include <vector>

#include "files/descriptor_codec.hpp"

namespace armnn::adapter {

/// How a kind of layer lies in a file. Its table has a head, then any options, then any tensors:
/// each as a field, or all in a table of their own.
struct LayerLayout {
  LayerType type;
  schema::Layer tag;
  schema::LayerCode code;

  // Null if it has no options.
  std::shared_ptr<const BaseDescriptor> (*read_options)(const void* table) = nullptr;
  AnyOffset (*write_options)(Builder& builder, const BaseDescriptor& descriptor) = nullptr;

  /// The field of each of the layer's constants.
  std::vector<flatbuffers::voffset_t> tensors;
  bool nests_tensors = false;

  /// Of a retired layer such as Abs, which is read as a more general one.
  std::shared_ptr<const BaseDescriptor> implied_options;

  /// The field that follows the head and any options.
  flatbuffers::voffset_t first_tensor_field() const {
    return flatbuffers::FieldIndexToOffset(read_options ? 2 : 1);
  }
};

// These give null if there is none.
const LayerLayout* layout_of(LayerType type);
const LayerLayout* layout_of(schema::Layer tag);

// DataType as files number it.
DataType from_file(schema::ElementType element);
schema::ElementType to_file(DataType type);

}  // namespace armnn::adapter

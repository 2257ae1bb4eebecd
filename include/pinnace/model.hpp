#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/export.hpp"
#include "pinnace/limits.hpp"
#include "pinnace/types.hpp"

namespace pinnace {

/// What a model's maker says of an input or output. A run neither needs nor applies any of it, and
/// each list may be empty.
struct TensorMetadata {
  /// The names of the classes that the tensor scores, or whose numbers it holds.
  std::vector<std::string> labels;

  /// The model expects (x - mean) / deviation, which is then quantized if the tensor is. Each has
  /// one value for all channels, or one for each.
  std::vector<float> mean;
  std::vector<float> deviation;
  /// A name for each dimension, such as "batch", which is empty for one that has none.
  std::vector<std::string> dimension_names;

  bool operator==(const TensorMetadata&) const = default;
};

/// An input or output of a model.
struct TensorInfo {
  std::string name;
  TensorType type;      ///< Its shape may have unknown dimensions.
  Shape default_shape;  ///< For an input, a shape with no unknown dimension that the file suggests.
  TensorMetadata metadata;
};

/// A form in which a model can be written.
enum class FileFormat {
  pinnace,
  armnn,  ///< Arm NN's, in the oldest form that holds the model, so that old releases open it.
  armnn_newest,  ///< Arm NN's, as its last releases write it: weights are inputs of their layers.
};

/// A validated network. It is immutable, and copies share it.
class PINNACE_API Model {
 public:
  /// Loads a `.tflite`, `.onnx`, `.armnn` or `.pinnace` file, whatever its name. It is mapped, with
  /// any external data beside it, so it must not change while the model is in use; `save` may
  /// replace it. `limits` hold for all that is made from the model.
  static Model load(const std::filesystem::path& path, const Limits& limits = {});

  /// Loads a model from a copy of `bytes`.
  static Model from_bytes(std::span<const std::byte> bytes, const Limits& limits = {});

  /// Writes the model in the format that the path's extension names: `.pinnace` or `.armnn`. A
  /// failure leaves an old file as it was. The model of a signature becomes the file's main one.
  void save(const std::filesystem::path& path) const;

  /// The bytes of such a file.
  std::vector<std::byte> to_bytes(FileFormat format = FileFormat::pinnace) const;

  const std::vector<TensorInfo>& inputs() const noexcept;
  const std::vector<TensorInfo>& outputs() const noexcept;

  /// The names of the file's signatures: its named entry points.
  std::vector<std::string> signatures() const;

  /// The model that a signature runs, with that signature's inputs and outputs.
  Model signature(std::string_view name) const;

  /// This model for inputs of other shapes, in which dimensions may be unknown. The dimensions that
  /// a `.tflite` file fixes may change too, as long as its operators fit the new ones.
  Model with_input_shapes(std::span<const Shape> shapes) const;

  struct PINNACE_HIDDEN Impl;

 private:
  explicit Model(std::shared_ptr<const Impl> impl) noexcept;

  std::shared_ptr<const Impl> impl_;
};

}  // namespace pinnace

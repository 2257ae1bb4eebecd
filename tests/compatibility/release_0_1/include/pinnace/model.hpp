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
struct TensorMetadata {
  std::vector<std::string> labels;
  std::vector<float> mean;
  std::vector<float> deviation;
  std::vector<std::string> dimension_names;
  bool operator==(const TensorMetadata&) const = default;
};
struct TensorInfo {
  std::string name;
  TensorType type;
  Shape default_shape;
  TensorMetadata metadata;
};
enum class FileFormat {
  pinnace,
  armnn,
  armnn_newest,
};
class PINNACE_API Model {
 public:
  static Model load(const std::filesystem::path& path, const Limits& limits = {});
  static Model from_bytes(std::span<const std::byte> bytes, const Limits& limits = {});
  void save(const std::filesystem::path& path) const;
  std::vector<std::byte> to_bytes(FileFormat format = FileFormat::pinnace) const;
  const std::vector<TensorInfo>& inputs() const noexcept;
  const std::vector<TensorInfo>& outputs() const noexcept;
  std::vector<std::string> signatures() const;
  Model signature(std::string_view name) const;
  Model with_input_shapes(std::span<const Shape> shapes) const;
  struct PINNACE_HIDDEN Impl;

 private:
  explicit Model(std::shared_ptr<const Impl> impl) noexcept;
  std::shared_ptr<const Impl> impl_;
};
}  // namespace pinnace

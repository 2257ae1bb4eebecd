#pragma once

#include <filesystem>
#include <unordered_map>

#include "base/budget.hpp"
#include "formats/onnx/external_data.hpp"
#include "formats/onnx/proto.hpp"
#include "graph/graph.hpp"

namespace pinnace::onnx {

/// Turns a file's tensors into constants, each once.
class Constants {
 public:
  /// `file` holds the messages, and `path` is where it came from, if anywhere.
  Constants(Bytes file, std::filesystem::path path, Budget& budget)
      : file_(std::move(file)), external_(std::move(path), budget), budget_(budget) {}

  /// Dense and aligned. It points into the mapped file where that stores it so.
  const Value& of(const TensorProto& tensor);

 private:
  Value decode(const TensorProto& tensor);
  Bytes stored_bytes(const TensorProto& tensor, std::size_t size, DataType dtype);
  Bytes widen_nibbles(const Bytes& packed, const TensorType& type);
  Value make_dense(const Value& values, const Value& indices, const Ints& dims);
  std::shared_ptr<std::byte> zeros(std::size_t size);

  Bytes file_;
  ExternalData external_;
  Budget& budget_;
  std::unordered_map<const TensorProto*, Value> decoded_;
};

}  // namespace pinnace::onnx

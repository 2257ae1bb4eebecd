#include "samples/dense_files.hpp"

#include <fstream>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "formats/tflite_writer.hpp"
#include "pinnace/model.hpp"

namespace pinnace::test {
namespace {

// The numbers of the fields are those of onnx.proto.

using protozero::pbf_writer;

constexpr int kOnnxFloat = 1;

void add_onnx_node(pbf_writer& graph, const char* op, const std::vector<std::string>& inputs,
                   const char* output) {
  pbf_writer node(graph, 1);
  for (const std::string& input : inputs) node.add_string(1, input);
  node.add_string(2, output);
  node.add_string(4, op);
}

void add_onnx_constant(pbf_writer& graph, const char* name, const std::vector<int>& shape,
                       const std::vector<float>& elements) {
  pbf_writer tensor(graph, 5);
  for (const int size : shape) tensor.add_int64(1, size);
  tensor.add_int32(2, kOnnxFloat);
  tensor.add_packed_float(4, elements.begin(), elements.end());
  tensor.add_string(8, name);
}

void add_onnx_port(pbf_writer& graph, protozero::pbf_tag_type field, const char* name, int width) {
  pbf_writer port(graph, field);
  port.add_string(1, name);
  pbf_writer type(port, 2);
  pbf_writer tensor(type, 1);
  tensor.add_int32(1, kOnnxFloat);
  pbf_writer shape(tensor, 2);
  for (const int size : {1, width}) pbf_writer(shape, 1).add_int64(1, size);
}

std::string dense_in_onnx() {
  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(1, 8);
  {
    pbf_writer graph(model, 7);
    add_onnx_node(graph, "Transpose", {"weights"}, "columns");  // For constant folding to do.
    add_onnx_node(graph, "Gemm", {"x", "columns", "bias"}, "y");
    add_onnx_constant(graph, "weights", {3, 2}, {1, 2, 3, 4, 5, 6});
    add_onnx_constant(graph, "bias", {3}, {10, 20, 30});
    add_onnx_port(graph, 11, "x", 2);
    add_onnx_port(graph, 12, "y", 3);
  }
  pbf_writer(model, 8).add_int64(2, 13);
  return bytes;
}

}  // namespace

std::filesystem::path write_dense_file(const std::filesystem::path& folder,
                                       std::string_view format) {
  std::filesystem::path path = (folder / "dense.").concat(format);
  const tflite::writer::Data in_tflite = tflite::writer::write(tflite::writer::dense_layer());
  if (format == "tflite") {
    std::ofstream(path, std::ios::binary) << std::string(in_tflite.begin(), in_tflite.end());
  } else if (format == "onnx") {
    std::ofstream(path, std::ios::binary) << dense_in_onnx();
  } else {
    Model::from_bytes(std::as_bytes(std::span(in_tflite))).save(path);
  }
  return path;
}

}  // namespace pinnace::test

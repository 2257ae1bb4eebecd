#include "pinnace/model.hpp"

#include <filesystem>

#include "bindings.hpp"
#include "buffer.hpp"
#include "gil.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

std::filesystem::path to_path(const nb::bytes& path) {
  return std::string(path.c_str(), path.size());
}

Model load(const nb::bytes& path, const PlainLimits& limits) {
  const std::filesystem::path file = to_path(path);
  const WithoutGil unlocked;
  return Model::load(file, from_plain(limits));
}

Model from_bytes(nb::handle content, const PlainLimits& limits) {
  const Buffer buffer(content);
  const WithoutGil unlocked;
  return Model::from_bytes(buffer.bytes(), from_plain(limits));
}

void save(const Model& model, const nb::bytes& path) {
  const std::filesystem::path file = to_path(path);
  const WithoutGil unlocked;
  model.save(file);
}

nb::bytes to_bytes(const Model& model, int format) {
  const std::vector<std::byte> content = [&] {
    const WithoutGil unlocked;
    return model.to_bytes(static_cast<FileFormat>(format));
  }();
  return nb::bytes(content.data(), content.size());
}

auto describe_tensors(const std::vector<TensorInfo>& tensors) {
  using PlainMetadata = std::tuple<std::vector<std::string>, std::vector<float>, std::vector<float>,
                                   std::vector<std::string>>;
  std::vector<std::tuple<std::string, PlainType, PlainShape, PlainMetadata>> plain;
  plain.reserve(tensors.size());
  for (const auto& [name, type, default_shape, metadata] : tensors) {
    plain.emplace_back(name, to_plain(type), to_plain(default_shape),
                       PlainMetadata(metadata.labels, metadata.mean, metadata.deviation,
                                     metadata.dimension_names));
  }
  return plain;
}

/// Finds a signature by its name as Python shows it, escapes and all.
Model signature(const Model& model, const std::string& shown) {
  for (const std::string& name : model.signatures()) {
    if (nb::cast(name).equal(nb::cast(shown))) return model.signature(name);
  }
  return model.signature(shown);  // This throws, and lists the names.
}

Model with_input_shapes(const Model& model, const std::vector<PlainShape>& shapes) {
  const WithoutGil unlocked;
  return model.with_input_shapes(each_from_plain(shapes));
}

}  // namespace

void bind_model(nb::module_& core) {
  nb::class_<Model>(core, "Model")
      .def_static("load", load)
      .def_static("from_bytes", from_bytes)
      .def("save", save)
      .def("to_bytes", to_bytes)
      .def("inputs", [](const Model& model) { return describe_tensors(model.inputs()); })
      .def("outputs", [](const Model& model) { return describe_tensors(model.outputs()); })
      .def("signatures", &Model::signatures)
      .def("signature", signature)
      .def("with_input_shapes", with_input_shapes);
}

}  // namespace pinnace::python

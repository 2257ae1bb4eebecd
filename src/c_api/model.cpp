#include "pinnace/model.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "c_api/arguments.hpp"
#include "c_api/handles.hpp"
#include "c_api/types.hpp"

namespace pinnace::c_api {
namespace {

const Model& model_of(const pn_model* model) { return not_null(model, "model")->model; }

Limits limits_in(const pn_load_options* given) {
  const pn_load_options options = read_options(given);
  Limits limits;
  const auto take = [](auto& limit, auto value) {
    if (value != 0) limit = value;
  };
  take(limits.memory, options.max_memory);
  take(limits.rank, options.max_rank);
  take(limits.nodes, options.max_nodes);
  take(limits.nesting, options.max_nesting);
  take(limits.loop_iterations, options.max_loop_iterations);
  take(limits.folding_work, options.max_folding_work);
  take(limits.node_work, options.max_node_work);
  return limits;
}

void describe(const TensorInfo& tensor, const Shape& default_shape, const pn_model::Labels& labels,
              pn_tensor_info* result) {
  write_info(result, [&](pn_tensor_info& info) {
    describe_type(tensor.type, default_shape, info);
    info.name = tensor.name.c_str();
    info.labels = labels.data();
    info.label_count = labels.size();
    info.mean = tensor.metadata.mean.data();
    info.mean_count = tensor.metadata.mean.size();
    info.deviation = tensor.metadata.deviation.data();
    info.deviation_count = tensor.metadata.deviation.size();
  });
}

std::size_t index_of(const std::vector<TensorInfo>& tensors, const char* name,
                     std::string_view noun) {
  const auto matches = std::ranges::count(tensors, not_null(name, "name"), &TensorInfo::name);
  if (matches == 1) return std::ranges::find(tensors, name, &TensorInfo::name) - tensors.begin();
  if (matches > 1) refuse(PN_INVALID_ARGUMENT, "{} {}s are named '{}'", matches, noun, name);
  std::string names;
  for (const TensorInfo& tensor : tensors) {
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", tensor.name);
  }
  refuse(PN_INVALID_ARGUMENT, "the model has no {} '{}'; it has: {}", noun, name,
         names.empty() ? "none" : names);
}

}  // namespace
}  // namespace pinnace::c_api

using namespace pinnace::c_api;

pn_status pn_model_load(const char* path, const pn_load_options* options, pn_model** model) {
  return create(model, "model",
                [&] { return pinnace::Model::load(not_null(path, "path"), limits_in(options)); });
}

pn_status pn_model_from_bytes(const void* data, size_t size, const pn_load_options* options,
                              pn_model** model) {
  return create(model, "model", [&] {
    return pinnace::Model::from_bytes(array_at(static_cast<const std::byte*>(data), size, "data"),
                                      limits_in(options));
  });
}

void pn_model_release(pn_model* model) { delete model; }

pn_status pn_model_save(const pn_model* model, const char* path) {
  return status_of([&] { model_of(model).save(not_null(path, "path")); });
}

pn_status pn_model_to_bytes(const pn_model* model, void* buffer, size_t capacity, size_t* size) {
  return status_of([&] { deliver(model_of(model).to_bytes(), buffer, capacity, size, "model"); });
}

pn_status pn_model_input_count(const pn_model* model, size_t* count) {
  return status_of([&] { *not_null(count, "count") = model_of(model).inputs().size(); });
}

pn_status pn_model_output_count(const pn_model* model, size_t* count) {
  return status_of([&] { *not_null(count, "count") = model_of(model).outputs().size(); });
}

pn_status pn_model_input_info(const pn_model* model, size_t index, pn_tensor_info* info) {
  return status_of([&] {
    const auto& inputs = model_of(model).inputs();
    check_index(index, inputs.size(), "input");
    describe(inputs[index], inputs[index].default_shape, model->input_labels[index], info);
  });
}

pn_status pn_model_output_info(const pn_model* model, size_t index, pn_tensor_info* info) {
  return status_of([&] {
    const auto& outputs = model_of(model).outputs();
    check_index(index, outputs.size(), "output");
    describe(outputs[index], outputs[index].type.shape, model->output_labels[index], info);
  });
}

pn_status pn_model_input_index(const pn_model* model, const char* name, size_t* index) {
  return status_of(
      [&] { *not_null(index, "index") = index_of(model_of(model).inputs(), name, "input"); });
}

pn_status pn_model_output_index(const pn_model* model, const char* name, size_t* index) {
  return status_of(
      [&] { *not_null(index, "index") = index_of(model_of(model).outputs(), name, "output"); });
}

pn_status pn_model_signature_count(const pn_model* model, size_t* count) {
  return status_of(
      [&] { *not_null(count, "count") = not_null(model, "model")->signatures.size(); });
}

pn_status pn_model_signature_name(const pn_model* model, size_t index, const char** name) {
  return status_of([&] {
    check_index(index, not_null(model, "model")->signatures.size(), "signature");
    *not_null(name, "name") = model->signatures[index].c_str();
  });
}

pn_status pn_model_signature(const pn_model* model, const char* name, pn_model** result) {
  return create(result, "result",
                [&] { return model_of(model).signature(not_null(name, "name")); });
}

pn_status pn_model_with_input_shapes(const pn_model* model, const pn_shape* shapes, size_t count,
                                     pn_model** result) {
  return create(result, "result", [&] {
    const auto& inputs = model_of(model).inputs();
    check_count(count, inputs.size(), "input shape");
    std::vector<pinnace::Shape> converted(count);
    std::ranges::transform(inputs, array_at(shapes, count, "shapes"), converted.begin(), shape_for);
    return model->model.with_input_shapes(converted);
  });
}

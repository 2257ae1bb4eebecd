#include "formats/armnn/read/layer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/sizes.hpp"
#include "graph/type_check.hpp"
#include "ops/cast.hpp"
#include "ops/elements.hpp"
#include "ops/quantize.hpp"
#include "ops/reshape.hpp"
#include "ops/rules.hpp"
#include "ops/transpose.hpp"

namespace pinnace::armnn_file {
namespace {

bool has_same_elements(const TensorType& a, const TensorType& b) {
  return a.dtype == b.dtype && a.quantization == b.quantization;
}

bool holds_real_numbers(const TensorType& type) {
  return is_float(type.dtype) || !type.quantization.empty();
}

Shape without_ones(const Shape& shape) {
  Shape result;
  for (const std::int64_t size : shape) {
    if (size != 1) result.push_back(size);
  }
  return result;
}

std::size_t bytes_of_scales(const TensorType& type) {
  return type.quantization.scales.size() * (sizeof(float) + sizeof(std::int32_t));
}

}  // namespace

Layer::Layer(File& file, Graph& graph, const StoredLayer& stored, std::vector<Product> sources)
    : file_(file),
      graph_(graph),
      stored_(stored),
      sources_(std::move(sources)),
      first_own_value_(graph.values.size()) {}

ValueId Layer::input(std::size_t index) {
  require(index < sources_.size(), "it needs {} inputs, but has {}", index + 1, sources_.size());
  inputs_read_ = std::max(inputs_read_, index + 1);
  ValueId value = sources_[index].value;
  if (stored_.inputs[index].seen_as == nullptr) return value;

  const Declared seen = file_.declared(*stored_.inputs[index].seen_as);
  require(seen.type.dtype == type(value).dtype, "input {} is {}, but is overridden as {}", index,
          type(value), seen.type);
  if (seen.has_rank && seen.type.shape != shape(value)) value = reshape(value, seen.type.shape);
  return relabel(value, seen.type.quantization);
}

ValueId Layer::input_of_rank(std::size_t index, std::size_t rank) {
  const ValueId value = input(index);
  require(shape(value).rank() == rank, "input {} must have {} dimensions, but is {}", index, rank,
          type(value));
  return value;
}

const schema::TensorType& Layer::declared_input(std::size_t index) const {
  require(index < sources_.size(), "it needs {} inputs, but has {}", index + 1, sources_.size());
  const schema::TensorType* seen_as = stored_.inputs[index].seen_as;
  return seen_as != nullptr ? *seen_as : *sources_[index].declared;
}

Declared Layer::declared_output(std::size_t index) const {
  require(index < stored_.outputs.size(), "it makes {} outputs, but has {}", index + 1,
          stored_.outputs.size());
  return file_.declared(*stored_.outputs[index]);
}

ValueId Layer::input_like_output(std::size_t index) {
  const ValueId value = input(index);
  return has_same_elements(type(value), declared_output().type) ? value : real(value);
}

ValueId Layer::tensor(const schema::Tensor* tensor, std::string_view what) {
  const Declared declared = file_.declared(present(present(tensor, what).type(), what));
  return constant(declared.type, file_.elements_of(*tensor));
}

ValueId Layer::unscaled_tensor(const schema::Tensor* tensor, std::string_view what) {
  const Declared declared = file_.declared(present(present(tensor, what).type(), what));
  return constant({declared.type.dtype, declared.type.shape}, file_.elements_of(*tensor));
}

TensorType Layer::type(ValueId value) const {
  file_.charge(bytes_of_scales(graph_.type(value)));
  return graph_.type(value);
}

ValueId Layer::constant(TensorType type, Bytes data) {
  return name_step(graph_.add_constant(stored_.name, std::move(type), std::move(data)));
}

/// Only outputs bear the layer's own name.
ValueId Layer::name_step(ValueId value) {
  file_.charge(sizeof(Value) + stored_.name.size() + bytes_of_scales(graph_.type(value)));
  graph_.values[value].name = fmt::format("{}~{}", stored_.name, value - first_own_value_);
  return value;
}

ValueId Layer::integers(const Ints& values) { return integers(values, {std::ssize(values)}); }

ValueId Layer::integers(const Ints& values, const Shape& shape) {
  return constant({DataType::int64, shape}, Bytes::copy_of(std::as_bytes(std::span(values))));
}

ValueId Layer::floats(std::span<const float> values) {
  return constant({DataType::float32, {std::ssize(values)}}, Bytes::copy_of(std::as_bytes(values)));
}

ValueId Layer::scalar(double real, const TensorType& like) {
  const TensorType type{like.dtype, {}, like.quantization};
  check_type(type);
  const auto memory = allocate(byte_size(type));
  const Result element{&type, memory.get()};
  if (holds_real_numbers(type)) {
    ops::write_real(element, 0, real, kRounding);
  } else if (type.dtype == DataType::boolean) {
    *element.as<std::uint8_t>() = real != 0 ? 1 : 0;
  } else {
    ops::write_wrapped(element, 0, ops::saturate(real, range_of(type.dtype)));
  }
  return constant(type, {memory, byte_size(type)});
}

std::vector<ValueId> Layer::add_node(Operator op, std::vector<ValueId> inputs,
                                     std::span<const Quantization> declared) {
  file_.charge(sizeof(Node) + stored_.name.size() * (1 + declared.size()));
  Node node{.op = std::move(op), .inputs = std::move(inputs), .origins = {stored_.name}};
  std::vector<ValueId> outputs = graph_.add_node(std::move(node), declared).outputs;
  for (const ValueId output : outputs) name_step(output);
  return outputs;
}

ValueId Layer::add(Operator op, std::vector<ValueId> inputs, const Quantization& declared) {
  return add_node(std::move(op), std::move(inputs), {&declared, 1}).front();
}

ValueId Layer::add_rescaled(Operator op, std::vector<ValueId> inputs) {
  const TensorType x = type(inputs.front());
  if (x.quantization.empty()) return add(std::move(op), std::move(inputs));
  const TensorType declared = declared_output().type;
  require(declared.dtype == x.dtype, "its input is {}, but its output is declared as {}", x.dtype,
          declared.dtype);
  return add(std::move(op), std::move(inputs), declared.quantization);
}

ValueId Layer::reshape(ValueId value, const Shape& shape) {
  return add(ops::Reshape{}, {value, integers({shape.begin(), shape.end()})});
}

ValueId Layer::transpose(ValueId value, const Ints& permutation) {
  return add(ops::Transpose{permutation}, {value});
}

ValueId Layer::real(ValueId value) {
  const TensorType from = type(value);
  if (!from.quantization.empty()) return add(ops::Dequantize{}, {value});
  return from.dtype == DataType::float16 ? add(ops::Cast{DataType::float32}, {value}) : value;
}

ValueId Layer::convert(ValueId value, const TensorType& like) {
  const TensorType from = type(value);
  if (has_same_elements(from, like)) return value;
  require(holds_real_numbers(from) && holds_real_numbers(like),
          "it gives {}, but its output is declared as {}", from.dtype, like.dtype);
  if (like.quantization.empty()) {
    value = real(value);
    return like.dtype == DataType::float32 ? value : add(ops::Cast{like.dtype}, {value});
  }
  if (from.quantization.empty()) value = real(value);
  return add(ops::Quantize{like.dtype, kRounding}, {value}, like.quantization);
}

ValueId Layer::relabel(ValueId value, const Quantization& quantization) {
  const TensorType from = type(value);
  if (from.quantization == quantization) return value;
  return add(ops::Cast{from.dtype}, {value}, quantization);
}

ValueId Layer::with_declared_shape(ValueId value, const Declared& declared) {
  const Shape inferred = shape(value);
  // Arm NN infers [1] where nothing is left of a shape.
  if (!declared.has_rank) return inferred.rank() == 0 ? reshape(value, {1}) : value;
  const Shape& wanted = declared.type.shape;
  if (std::ranges::equal(inferred, wanted, ops::may_equal)) return value;
  // Arm NN can be told to overlook axes of size 1, and its files do not say whether it was.
  require(without_ones(inferred) == without_ones(wanted),
          "output {} has the shape {}, but is declared as {}", products_.size(), inferred, wanted);
  return reshape(value, wanted);
}

void Layer::output(ValueId value) {
  const Declared declared = declared_output(products_.size());
  output_as_inferred(with_declared_shape(convert(value, declared.type), declared));
}

void Layer::output_stored(ValueId value) {
  const TensorType declared = declared_output(products_.size()).type;
  require(type(value).dtype == declared.dtype, "it gives {}, but its output is declared as {}",
          type(value).dtype, declared.dtype);
  output(relabel(value, declared.quantization));
}

void Layer::output_as_inferred(ValueId value) {
  const std::size_t index = products_.size();
  require(index < stored_.outputs.size(), "it makes {} outputs, but has {}", index + 1,
          stored_.outputs.size());
  // Each output has a value of its own, so that it can be found by its name.
  if (value < first_own_value_) value = add(ops::Squeeze{}, {value});
  graph_.values[value].name = index == 0 ? stored_.name : fmt::format("{}:{}", stored_.name, index);
  products_.push_back({value, stored_.outputs[index]});
}

std::vector<Product> Layer::finish() {
  require(inputs_read_ == sources_.size(), "it takes {} inputs, but has {}", inputs_read_,
          sources_.size());
  require(products_.size() == stored_.outputs.size(), "it makes {} outputs, but has {}",
          products_.size(), stored_.outputs.size());
  return std::move(products_);
}

bool has_channels_first(schema::Layout layout) {
  return counterpart(layout, {false, true, false, true}, "data layout");
}

ValueId to_channels_last(Layer& layer, ValueId value, schema::Layout layout) {
  Ints axes(layer.shape(value).rank());
  if (!has_channels_first(layout) || axes.size() < 3) return value;
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  return layer.transpose(value, axes);
}

ValueId from_channels_last(Layer& layer, ValueId value, schema::Layout layout) {
  Ints axes(layer.shape(value).rank());
  if (!has_channels_first(layout) || axes.size() < 3) return value;
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + 1, axes.end() - 1, axes.end());
  return layer.transpose(value, axes);
}

}  // namespace pinnace::armnn_file

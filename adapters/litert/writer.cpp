#include "writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <utility>

#include "parameters.hpp"

namespace pinnace::litert {
namespace {

using flatbuffers::Offset;

constexpr std::uint32_t kSchemaVersion = 3;
constexpr std::size_t kConstantAlignment = 64;

/// For all but the constants. It keeps clear of the 2 GiB at which a FlatBuffer breaks.
constexpr std::size_t kMaxTableBytes = std::size_t{1} << 30;

std::size_t aligned(std::size_t offset) {
  return (offset + kConstantAlignment - 1) / kConstantAlignment * kConstantAlignment;
}

std::vector<std::int32_t> as_ints(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// The tensors that the nodes read, and that are neither constant nor written by one of them.
std::vector<int> inputs_of(const HostGraph& graph, const Piece& piece) {
  std::vector<int> inputs;
  std::set<int> seen;
  for (const Position position : piece.nodes) {
    const HostNode& node = graph.nodes()[position];
    for (const int input : node.given_inputs()) {
      if (seen.insert(input).second && !graph.is_constant(input)) inputs.push_back(input);
    }
    seen.insert(node.outputs().begin(), node.outputs().end());
  }
  return inputs;
}

class FileWriter {
 public:
  explicit FileWriter(const HostGraph& graph) : graph_(graph) {
    buffers_.push_back(schema::CreateBuffer(builder_));  // The first stands for no data.
  }

  void add_input(int tensor, const Shape& shape, const Shape& open_shape) {
    inputs_.push_back(add_tensor(tensor, shape, open_shape));
  }

  void add_node(const HostNode& node) {
    const Parameters parameters(graph_, node);
    const auto name = node.is_custom() ? builder_.CreateString(node.operator_name()) : 0;
    schema::OperatorCodeBuilder code(builder_);
    code.add_custom_code(name);
    code.add_builtin_code(node.code());
    codes_.push_back(code.Finish());

    const auto inputs = write_tensors(elements(node.node.inputs));
    const auto outputs = write_tensors(node.outputs());
    const auto intermediates = write_tensors(elements(node.node.intermediates));
    const auto options = parameters.write(builder_);
    const auto custom_options = write_list(std::span(
        static_cast<const std::uint8_t*>(node.node.custom_options), node.node.custom_options_size));
    schema::OperatorBuilder op(builder_);
    op.add_opcode_index(static_cast<std::uint32_t>(codes_.size() - 1));
    op.add_inputs(inputs);
    op.add_outputs(outputs);
    op.add_intermediates(intermediates);
    op.add_builtin_options_type(parameters.type());
    op.add_builtin_options(options);
    op.add_custom_options(custom_options);
    operators_.push_back(op.Finish());
  }

  /// The tables, and then the constants, which so are copied once and may be of any size.
  std::vector<std::byte> finish(std::span<const int> outputs) {
    const auto results = write_tensors(outputs);
    const std::vector subgraphs{schema::CreateSubGraph(builder_, builder_.CreateVector(tensors_),
                                                       builder_.CreateVector(inputs_), results,
                                                       builder_.CreateVector(operators_))};
    schema::FinishModelBuffer(builder_, schema::CreateModelDirect(builder_, kSchemaVersion, &codes_,
                                                                  &subgraphs, &buffers_));

    const auto& buffers = *schema::GetModel(builder_.GetBufferPointer())->buffers();
    std::size_t size = builder_.GetSize();
    for (const auto& [data, buffer] : constants_) {
      auto* table =
          reinterpret_cast<flatbuffers::Table*>(const_cast<schema::Buffer*>(buffers[buffer]));
      table->SetField<std::uint64_t>(schema::Buffer::VT_OFFSET, aligned(size), 0);
      size = aligned(size) + data.second;
    }
    std::vector<std::byte> file;
    file.reserve(size);
    const auto append = [&](const void* start, std::size_t count) {
      const auto* bytes = static_cast<const std::byte*>(start);
      file.insert(file.end(), bytes, bytes + count);
    };
    append(builder_.GetBufferPointer(), builder_.GetSize());
    for (const auto& [data, buffer] : constants_) {
      file.resize(aligned(file.size()));
      append(data.first, data.second);
    }
    return file;
  }

 private:
  template <class T>
  Offset<flatbuffers::Vector<T>> write_list(std::span<const T> values) {
    if (builder_.GetSize() + values.size_bytes() > kMaxTableBytes) {
      decline("its partition takes more than 1 GiB to describe");
    }
    return values.empty() ? 0 : builder_.CreateVector(values.data(), values.size());
  }

  Offset<flatbuffers::Vector<std::int32_t>> write_tensors(std::span<const int> tensors) {
    std::vector<std::int32_t> indices(tensors.size());
    std::ranges::transform(tensors, indices.begin(), [&](int tensor) { return index_of(tensor); });
    return write_list<std::int32_t>(indices);
  }

  std::int32_t index_of(int tensor) {
    if (tensor == abi::kOmitted) return abi::kOmitted;
    if (const auto known = indices_.find(tensor); known != indices_.end()) return known->second;
    // The host has not worked out the shapes of results, and would not go by the declared ones.
    const Shape shape = graph_.is_constant(tensor) ? shape_of(graph_.tensor(tensor)) : Shape{};
    return add_tensor(tensor, shape, shape);
  }

  std::int32_t add_tensor(int index, const Shape& shape, const Shape& open_shape) {
    const abi::Tensor& tensor = graph_.tensor(index);
    check_tensor(tensor);
    const auto name = builder_.CreateString(tensor_name(index));
    const auto sizes = write_list<std::int32_t>(as_ints(shape));
    const auto signature = write_list<std::int32_t>(as_ints(open_shape));
    const std::uint32_t buffer = graph_.is_constant(index) ? buffer_for(tensor) : 0;
    const auto quantization = write_quantization(tensor);
    const auto sparsity = tensor.sparsity == nullptr ? 0 : write_sparsity(*tensor.sparsity);
    tensors_.push_back(schema::CreateTensor(builder_, sizes, type_in_file(tensor), buffer, name,
                                            quantization, tensor.is_variable, sparsity, signature));
    return indices_[index] = static_cast<std::int32_t>(tensors_.size() - 1);
  }

  /// Tensors that share their data in the host share it here.
  std::uint32_t buffer_for(const abi::Tensor& tensor) {
    const auto [entry, is_new] = constants_.try_emplace(
        {tensor.data, tensor.bytes}, static_cast<std::uint32_t>(buffers_.size()));
    // Any offset but the default holds the place of the one that `finish` sets.
    if (is_new) buffers_.push_back(schema::CreateBuffer(builder_, 0, /*offset=*/1, tensor.bytes));
    return entry->second;
  }

  Offset<schema::QuantizationParameters> write_quantization(const abi::Tensor& tensor) {
    // An application that builds its own graph may set only the tensor's own two members.
    std::span<const float> scales(&tensor.scale, tensor.scale == 0 ? 0 : 1);
    std::span<const int> zero_points(&tensor.zero_point, 1);
    int axis = 0;
    if (const auto* affine = static_cast<const abi::AffineQuantization*>(tensor.quantization);
        tensor.quantization_kind == abi::QuantizationKind::affine && affine != nullptr) {
      scales = elements(affine->scales);
      zero_points = elements(affine->zero_points);
      axis = affine->axis;
    }
    if (scales.empty()) return {};
    const std::vector<std::int64_t> widened(zero_points.begin(), zero_points.end());
    const auto scale_list = write_list(scales);
    const auto zero_point_list = write_list<std::int64_t>(widened);
    schema::QuantizationParametersBuilder table(builder_);
    table.add_scale(scale_list);
    table.add_zero_point(zero_point_list);
    table.add_quantized_dimension(axis);
    return table.Finish();
  }

  Offset<schema::SparsityParameters> write_sparsity(const abi::Sparsity& sparsity) {
    constexpr auto kInts = schema::SparseIndexVector::Int32Vector;
    const auto write_ints = [&](const abi::Array<int>* values) {
      return schema::CreateInt32Vector(builder_, write_list(elements(values))).Union();
    };
    std::vector<Offset<schema::DimensionMetadata>> levels;
    for (const abi::SparseLevel& level : std::span(sparsity.levels, sparsity.level_count)) {
      const auto format = static_cast<schema::DimensionType>(level.format);
      levels.push_back(format == schema::DimensionType::DENSE
                           ? schema::CreateDimensionMetadata(builder_, format, level.dense_size)
                           : schema::CreateDimensionMetadata(builder_, format, 0, kInts,
                                                             write_ints(level.segments), kInts,
                                                             write_ints(level.indices)));
    }
    return schema::CreateSparsityParameters(
        builder_, write_list(elements(sparsity.traversal_order)),
        write_list(elements(sparsity.block_map)), builder_.CreateVector(levels));
  }

  const HostGraph& graph_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<schema::OperatorCode>> codes_;
  std::vector<Offset<schema::Operator>> operators_;
  std::vector<Offset<schema::Tensor>> tensors_;
  std::vector<Offset<schema::Buffer>> buffers_;
  std::vector<std::int32_t> inputs_;
  std::map<int, std::int32_t> indices_;  ///< From the host's index of a tensor to the file's.
  std::map<std::pair<const void*, std::size_t>, std::uint32_t> constants_;  ///< To their buffers.
};

}  // namespace

void check_tensor(const abi::Tensor& tensor) {
  type_in_file(tensor);
  shape_of(tensor);
  if (tensor.quantization_kind > abi::QuantizationKind::affine) {
    decline("a tensor is quantized in blocks, or along several axes");
  }
  const bool is_constant = tensor.allocation == abi::Allocation::constant;
  if (is_constant && tensor.data == nullptr) decline("a constant has not been loaded");
  if (!is_constant && tensor.sparsity != nullptr) decline("a sparse tensor is not constant");
}

std::string tensor_name(int tensor) { return fmt::format("tensor {}", tensor); }

BoundModel to_model(const HostGraph& graph, const Piece& piece,
                    const std::map<int, Shape>& shapes) {
  FileWriter writer(graph);
  std::vector<int> inputs = inputs_of(graph, piece);
  std::vector<int> states;
  for (const int input : inputs) {
    const abi::Tensor& tensor = graph.tensor(input);
    if (const auto given = shapes.find(input); given != shapes.end()) {
      writer.add_input(input, given->second, given->second);
    } else {
      writer.add_input(input, shape_of(tensor), open_shape_of(tensor));
    }
    if (tensor.is_variable) states.push_back(input);
  }
  for (const Position position : piece.nodes) writer.add_node(graph.nodes()[position]);
  std::vector<int> results = piece.outputs;
  std::ranges::copy(states, std::back_inserter(results));
  return {Model::from_bytes(writer.finish(results)), std::move(inputs), piece.outputs,
          std::move(states)};
}

}  // namespace pinnace::litert

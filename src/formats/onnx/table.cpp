#include "formats/onnx/table.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

namespace pinnace::onnx {

std::span<const Row> block_weight_rows();
std::span<const Row> fused_attention_rows();
std::span<const Row> fused_rows();
std::span<const Row> q_linear_rows();
std::span<const Row> quantization_rows();

namespace {

std::map<std::string_view, const Row*> index_rows() {
  std::map<std::string_view, const Row*> index;
  for (const std::span<const Row> rows : {
           activation_rows(), arithmetic_rows(),    attention_rows(),       block_weight_rows(),
           control_rows(),    convolution_rows(),   fused_attention_rows(), fused_rows(),
           generator_rows(),  image_rows(),         layout_rows(),          lookup_rows(),
           loss_rows(),       normalization_rows(), packing_rows(),         pool_rows(),
           product_rows(),    q_linear_rows(),      quantization_rows(),    recurrent_rows(),
           reduction_rows(),  signal_rows(),        slice_rows(),
       }) {
    for (const Row& row : rows) index.emplace(row.name, &row);
  }
  return index;
}

}  // namespace

std::int64_t opset_of(const NodeProto& node, std::span<const OpsetProto> opsets) {
  // A domain that is imported twice has the higher of its versions.
  std::optional<std::int64_t> highest;
  for (const auto& [domain, version] : opsets) {
    if (domain == node.domain) highest = std::max(highest.value_or(version), version);
  }
  if (highest) return *highest;
  // ONNX Runtime's optimizer for transformers writes its operators and does not declare their
  // opset.
  return node.domain == "com.microsoft" ? 1 : 0;
}

Lowering find_lowering(const NodeProto& node, std::int64_t opset) {
  static const std::map<std::string_view, const Row*> index = index_rows();
  const bool is_default = node.domain.empty();
  if (opset > (is_default ? kNewestOpset : 1)) return nullptr;
  const auto found =
      index.find(std::string(node.domain) + (is_default ? "" : ".") + std::string(node.op_type));
  return found != index.end() && found->second->since <= opset ? found->second->lower : nullptr;
}

}  // namespace pinnace::onnx

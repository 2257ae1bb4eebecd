#include "operators.hpp"

#include <string>

#include "numbers.hpp"

namespace pinnace::cli::compare {

bool is_one_of(const NodePlacement& node, std::initializer_list<std::string_view> names) {
  const std::string kind =
      attribute<std::string>(node, node.op == "Resize" ? "mode" : "kind").value_or("");
  return std::ranges::count(names, node.op) != 0 ||
         std::ranges::count(names, node.op + ' ' + kind) != 0;
}

bool copies_elements(const NodePlacement& node) {
  // clang-format off
  return is_one_of(node, {
      "BatchToSpace", "Bitcast", "BroadcastTo", "Cast", "Clamp", "Concatenate", "DepthToSpace",
      "Dilate", "ExtractSlice", "Gather", "GatherNd", "OneHot", "Pad", "Pool max", "Require",
      "Reshape", "Resize nearest", "ReverseSequence", "ScatterNd replace", "Select", "SetDiagonal",
      "Slice", "SpaceToBatch", "SpaceToDepth", "Squeeze", "Tile", "TopK", "Transpose", "Unique",
      "Unpool", "Unsqueeze", "UpdateSlice"});
  // clang-format on
}

bool is_exact_on_floats(const NodePlacement& node) {
  if (node.op == "Unary" && node.inputs[0]->type.dtype == DataType::complex64) return false;
  return copies_elements(node) ||
         is_one_of(node,
                   {"Binary maximum", "Binary minimum", "Reduce max", "Reduce min", "Unary abs",
                    "Unary ceil", "Unary floor", "Unary negate", "Unary round", "Unary sign"});
}

bool is_elementwise(const NodePlacement& node) {
  return is_one_of(node, {"Binary", "Cast", "Clamp", "Dequantize", "Quantize", "Select", "Unary"});
}

bool is_sum(const NodePlacement& node) {
  return is_one_of(node, {"Convolution", "FullyConnected", "MatMul", "TransposedConvolution",
                          "Pool average", "Reduce mean", "Reduce sum"});
}

bool is_costly(const NodePlacement& node) {
  return !is_elementwise(node) && !copies_elements(node);
}

bool is_hybrid(const NodePlacement& node) {
  return attribute<std::string>(node, "input_quantization").value_or("none") != "none";
}

bool can_jump(const NodePlacement& node) {
  const auto may_be_off = [](const std::optional<GraphTensor>& input) {
    return input && !input->constant && is_real(input->type);
  };
  if (std::ranges::none_of(node.inputs, may_be_off)) return false;
  if (is_one_of(node, {"If", "ShapeOf", "While"})) return false;
  return !std::ranges::all_of(node.outputs, is_real, &GraphTensor::type) ||
         is_one_of(node, {"Binary atan2", "Binary floor_divide", "Binary floor_modulo",
                          "Binary remainder", "Bitcast", "DetectionPostProcess", "Range",
                          "Unary ceil", "Unary floor", "Unary round", "Unary sign"});
}

}  // namespace pinnace::cli::compare

#include "runtime/fallback.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include "basics/errors.hpp"
#include "pinnace/support.hpp"
#include "runtime/registry.hpp"

namespace armnn::adapter {
namespace {

// The most elements in all the tensors of a small node. A product reads each many times.
constexpr double kSmallNode = 1 << 20;
constexpr double kSmallProduct = 1 << 16;

bool is_one_of(const pinnace::NodePlacement& node,
               std::initializer_list<std::string_view> operators) {
  return std::ranges::count(operators, node.op) != 0;
}

/// An unknown dimension counts as 1.
double known_elements(const pinnace::GraphTensor& tensor) {
  double count = 1;
  for (const std::int64_t size : tensor.type.shape)
    count *= size == pinnace::kUnknown ? 1 : static_cast<double>(size);
  return count;
}

bool is_small(const pinnace::NodePlacement& node) {
  // Suppressing boxes is sorting and branching, for which the plain code is the intended one.
  if (is_one_of(node, {"ClassSuppression", "DetectionPostProcess", "NonMaxSuppression"}))
    return true;
  double elements = 0;
  for (const auto& input : node.inputs) elements += input ? known_elements(*input) : 0;
  for (const auto& output : node.outputs) elements += known_elements(output);
  const bool is_product =
      is_one_of(node, {"Attention", "Convolution", "FullyConnected", "Gru", "Lstm", "MatMul", "Rnn",
                       "Svdf", "TransposedConvolution"});
  return elements <= (is_product ? kSmallProduct : kSmallNode);
}

}  // namespace

std::optional<std::string> refusal_by(const std::string& backend,
                                      const pinnace::NodePlacement& node,
                                      const pinnace::CompileOptions& options) {
  pinnace::NodeQuery query{.op = node.op, .attributes = node.attributes};
  for (const auto& input : node.inputs) {
    query.inputs.emplace_back();
    if (input) query.inputs.back() = {input->type, input->constant ? input->constant() : nullptr};
  }
  for (const auto& output : node.outputs)
    query.output_quantization.push_back(output.type.quantization);
  return why_unsupported(backend, query, options);
}

bool may_fall_back(const pinnace::NodePlacement& node, const pinnace::CompileOptions& options) {
  // Lowering adds these where the application has no layer.
  if (is_one_of(node, {"Reshape", "Squeeze", "Unsqueeze"})) return true;
  return is_small(node) && refusal_by("cpu", node, options);
}

void check_fallback(const std::vector<pinnace::NodePlacement>& nodes,
                    const pinnace::CompileOptions& options) {
  if (std::ranges::count(options.backends, "reference") != 0) return;
  for (const pinnace::NodePlacement& node : nodes) {
    if (node.backend != "reference" || may_fall_back(node, options)) continue;
    std::string reasons;
    for (const auto& [backend, reason] : node.refusals)
      reasons += text("; ", backend_id(backend), ": ", reason);
    fail("no listed backend can run the ", node.op, " of layer '", node.name, "'", reasons);
  }
}

}  // namespace armnn::adapter

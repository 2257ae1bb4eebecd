#include "outputs.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "numbers.hpp"
#include "operators.hpp"
#include "text.hpp"

namespace pinnace::cli::compare {
namespace {

/// How many times larger fusing may make the error.
constexpr double kGrowthByFusing = 16;

/// An output below this may be what cancellation, or a saturated curve, has left of larger values.
constexpr double kLeastSize = 0x1p-10;

/// The relative error that any output may have, by the coarsest arithmetic of the model.
double allowed_share(std::span<const NodePlacement> nodes, bool reduced_precision) {
  double share = reduced_precision ? 0.05 : 0.001;
  for (const NodePlacement& node : nodes) {
    for (const auto& [name, type, constant] : node.outputs) {
      if (is_hybrid(node) || !type.quantization.empty()) return 0.5;
      if (type.dtype == DataType::float16 || type.dtype == DataType::bfloat16) share = 0.05;
    }
  }
  return share;
}

bool is_gross(const Distance& found, double share, double explained = 0) {
  return found.error > explained + share * std::max(found.size, kLeastSize);
}

/// The tensors of the main graph that a jump may reach.
std::set<std::string> find_unsteady(std::span<const NodePlacement> nodes) {
  const bool has_jump = std::ranges::any_of(nodes, can_jump);
  const auto jumps_in_body = [](const NodePlacement& node) {
    return node.graph != 0 && can_jump(node);
  };
  const bool has_jump_in_body = std::ranges::any_of(nodes, jumps_in_body);
  const bool has_state = std::ranges::count(nodes, "ReadVariable", &NodePlacement::op) != 0;
  std::set<std::string> unsteady;
  const auto is_unsteady = [&](const std::optional<GraphTensor>& input) {
    return input && unsteady.contains(input->name);
  };
  for (const NodePlacement& node : nodes) {
    if (node.graph != 0) continue;
    const bool is_reached = can_jump(node) || std::ranges::any_of(node.inputs, is_unsteady) ||
                            (has_jump && has_state) ||
                            (has_jump_in_body && is_one_of(node, {"If", "While"}));
    for (const GraphTensor& output : node.outputs) {
      if (is_reached) unsteady.insert(output.name);
    }
  }
  return unsteady;
}

/// The positions of the model's outputs that can be judged.
std::vector<std::size_t> steady_outputs(const Comparison& comparison) {
  const std::set<std::string> unsteady = find_unsteady(comparison.placed);
  const std::vector<GraphTensor> outputs = comparison.program.graphs()[0].outputs;
  std::vector<std::size_t> steady;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!unsteady.contains(outputs[i].name)) steady.push_back(i);
  }
  return steady;
}

/// The first node of the main graph whose result is far from the imported tensor of that name.
std::vector<std::size_t> find_first_change(std::span<const NodePlacement> nodes, double share,
                                           const Recording& optimized, const Recording& imported) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].graph != 0) continue;
    for (const auto& [name, type, constant] : nodes[i].outputs) {
      const Tensor& after = *optimized.latest(0, name);
      const Tensor* before = imported.latest(0, name);
      if (before != nullptr && before->dtype() == after.dtype() &&
          before->shape() == after.shape() &&
          is_gross(distance(after, *before, type.quantization), share)) {
        return {i};
      }
    }
  }
  return {};
}

}  // namespace

std::optional<Fault> find_fault_of_whole_model(const Comparison& comparison, bool reduced_precision,
                                               const std::vector<Tensor>& got,
                                               const std::vector<Tensor>& unfused,
                                               const std::vector<Tensor>& expected) {
  const double share = allowed_share(comparison.placed, reduced_precision);
  for (const std::size_t i : steady_outputs(comparison)) {
    const TensorInfo& output = comparison.program.model().outputs()[i];
    const Distance found = distance(got[i], expected[i], output.type.quantization);
    const Distance measure = distance(unfused[i], expected[i], output.type.quantization);
    if (!is_gross(found, share, kGrowthByFusing * measure.error)) continue;
    return Fault{.kind = Fault::Kind::model,
                 .message = fmt::format("output '{}' has a relative error of {:.2g}, but of {:.2g} "
                                        "when every tensor is watched",
                                        output.name, found.relative(), measure.relative())};
  }
  return std::nullopt;
}

std::optional<Fault> find_fault_of_passes(const Comparison& comparison, const Workload& workload,
                                          const Recording& optimized) {
  const Recording imported = record(workload, on_reference(/*optimize=*/false));
  const double share = allowed_share(comparison.placed, /*reduced_precision=*/false);
  for (const std::size_t i : steady_outputs(comparison)) {
    const TensorInfo& output = workload.model.outputs()[i];
    const Distance found =
        distance(optimized.outputs[i], imported.outputs[i], output.type.quantization);
    if (!is_gross(found, share)) continue;
    return Fault{Fault::Kind::passes,
                 find_first_change(comparison.placed, share, optimized, imported),
                 fmt::format("output '{}' differs from that of --no-optimize by a relative {:.2g}",
                             output.name, found.relative())};
  }
  return std::nullopt;
}

}  // namespace pinnace::cli::compare

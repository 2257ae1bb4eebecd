#include "screening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "parameters.hpp"
#include "pinnace/error.hpp"
#include "writer.hpp"

namespace pinnace::litert {
namespace {

/// Below this many elements, plain loops cost about as much as a cut in the partition.
constexpr std::int64_t kHeavyElements = 4096;

/// Their work is far more than their size.
constexpr auto kHeavyOperators =
    std::to_array<std::string_view>({"Attention", "Convolution", "FullyConnected", "Lstm", "MatMul",
                                     "RealFft", "Rnn", "Svdf", "TransposedConvolution"});

std::vector<int> tensors_of(const HostNode& node) {
  std::vector<int> tensors = node.given_inputs();
  tensors.insert(tensors.end(), node.outputs().begin(), node.outputs().end());
  return tensors;
}

/// The host takes the shape from the options then, and gives that input no memory.
bool has_idle_shape_input(const HostGraph& graph, const HostNode& node) {
  const std::vector<int> inputs = node.given_inputs();
  return node.code() == schema::BuiltinOperator::RESHAPE && inputs.size() == 2 &&
         !graph.is_constant(inputs[1]) && graph.producer(inputs[1]) == nullptr &&
         shape_of(graph.tensor(inputs[1])).rank() != 1;
}

void check_node(const HostGraph& graph, const HostNode& node) {
  const Parameters parameters(graph, node);
  for (const int tensor : tensors_of(node)) check_tensor(graph.tensor(tensor));
  for (const int output : node.outputs()) {
    if (graph.is_constant(output) || graph.tensor(output).is_variable) {
      decline("an output of it is a constant or a variable");
    }
  }
  if (has_idle_shape_input(graph, node)) decline("its shape is an input that is not a list");
}

/// The host orders nodes by their inputs and outputs alone when it groups them.
bool nodes_share_a_variable(const HostGraph& graph) {
  std::set<int> used;
  for (const HostNode& node : graph.nodes()) {
    for (const int tensor : tensors_of(node)) {
      if (tensor == abi::kOmitted || !graph.tensor(tensor).is_variable) continue;
      if (!used.insert(tensor).second) return true;
    }
  }
  return false;
}

bool is_heavy(const HostGraph& graph, const HostNode& node, const NodePlacement& part) {
  const auto is_large = [&](int tensor) {
    return !graph.is_constant(tensor) &&
           shape_of(graph.tensor(tensor)).element_count() >= kHeavyElements;
  };
  return std::ranges::count(kHeavyOperators, part.op) != 0 ||
         std::ranges::any_of(tensors_of(node), is_large);
}

}  // namespace

std::vector<std::optional<std::string>> screen(const HostGraph& graph) {
  std::vector<std::optional<std::string>> refusals(graph.nodes().size());
  if (nodes_share_a_variable(graph)) {
    std::ranges::fill(refusals,
                      "nodes of its subgraph share a variable, and must keep their order");
    return refusals;
  }
  for (const HostNode& node : graph.nodes()) {
    try {
      check_node(graph, node);
    } catch (const Error& error) {
      refusals[graph.position(node)] = error.what();
    }
  }
  return refusals;
}

std::optional<std::string> why_host_is_better(const HostGraph& graph, const HostNode& node,
                                              const NodePlacement& part, const Settings& settings) {
  // For a custom operator, the host has plain loops too, or nothing.
  if (part.backend != "reference" || settings.lists("reference") || node.is_custom()) return {};
  // Without "cpu", the host stands in for it, and takes the light nodes as well.
  if (settings.lists("cpu") && !is_heavy(graph, node, part)) return {};
  std::string reason = fmt::format("only 'reference' runs its {}", part.op);
  for (const auto& [backend, why] : part.refusals) reason += fmt::format("; {}: {}", backend, why);
  return reason;
}

}  // namespace pinnace::litert

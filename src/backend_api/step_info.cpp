#include "backend_api/step_info.hpp"

#include <algorithm>
#include <set>

#include "base/sizes.hpp"
#include "base/text.hpp"

namespace pinnace {
namespace {

/// The bytes of a node's constants, of each no more than `most`.
std::size_t bytes_of_constants(const Graph& graph, const Node& node, std::size_t most) {
  std::size_t bytes = 0;
  for (const ValueId id : node.inputs) {
    if (id == kNoValue || !graph.values[id].is_constant()) continue;
    bytes += std::min(graph.values[id].constant.size(), most);
  }
  return bytes;
}

}  // namespace

void StepInfo::describe_nodes(const Graph& graph, std::span<const Node* const> nodes) {
  std::set<std::string_view> seen;
  for (const Node* node : nodes) {
    op.append(op.empty() ? "" : "+").append(node->op.name());
    for (const std::string& origin : node->origins) {
      if (seen.insert(origin).second) layers.push_back(origin);
    }
    const TensorType& result = graph.type(node->outputs.front());
    const std::vector<Operand> operands = graph.operands(*node);
    const std::int64_t of_node = node->op.multiply_adds({operands}, result);
    if (of_node == 0) {
      // Only a product reads all of a large constant. A lookup reads what it gives.
      constant_bytes += bytes_of_constants(graph, *node, byte_size(result));
    } else {
      // A step that does a part of a node's products reads that part of its weights.
      const double part =
          std::min(1.0, static_cast<double>(multiply_adds) / static_cast<double>(of_node));
      const auto all = static_cast<double>(bytes_of_constants(graph, *node, SIZE_MAX));
      constant_bytes += static_cast<std::size_t>(part * all);
    }
  }
  if (multiply_adds == 0) return;
  const auto has_bytes = [&](ValueId id) {
    return id != kNoValue &&
           (graph.type(id).dtype == DataType::int8 || graph.type(id).dtype == DataType::uint8);
  };
  multiplies_bytes = has_bytes(nodes.front()->input(0)) || has_bytes(nodes.front()->input(1));
}

void StepInfo::describe_memory(const Graph& graph, const StepMemory& memory, const Layout& layout,
                               std::size_t index) {
  const auto list = [&](const std::vector<ValueId>& ids, std::vector<StepTensor>& tensors) {
    for (const ValueId id : ids) {
      if (id == kNoValue || graph.values[id].is_constant()) continue;
      tensors.push_back({graph.values[id].name, byte_size(graph.type(id)), layout.values[id]});
    }
  };
  list(memory.reads, reads);
  list(memory.writes, writes);
  scratch = {"", memory.scratch_bytes, layout.scratch[index]};
}

std::string StepInfo::name() const { return join(layers, " + "); }

}  // namespace pinnace

#include "runtime/tensor_names.hpp"

#include <string>
#include <vector>

#include "base/name_table.hpp"
#include "base/text.hpp"
#include "graph/editor.hpp"

namespace pinnace {
namespace {

void name_own_tensors(Graph& graph) {
  NameTable<std::size_t> last_suffixes;
  std::vector<Value*> clashing;
  const auto claim = [&](Value& value) {
    if (value.name.empty()) value.name = "tensor";
    if (!last_suffixes.add(value.name, 1).second) clashing.push_back(&value);
  };
  for (const ValueId id : graph.inputs) claim(graph.values[id]);
  // Where a layer has become several nodes, the last one makes the tensor that bore the name.
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const ValueId id : node->outputs) claim(graph.values[id]);
  }
  for (Value& value : graph.values) {
    if (value.is_constant()) claim(value);
  }
  for (Value* value : clashing) {
    const std::string stem = value->name;
    do {
      value->name = fmt::format("{}#{}", stem, ++last_suffixes.add(stem, 0).first);
    } while (!last_suffixes.add(value->name, 1).second);
  }
}

}  // namespace

void name_tensors_uniquely(Graph& graph) {
  rewrite_with_bodies(graph, [](Graph& part) { name_own_tensors(part); });
}

}  // namespace pinnace

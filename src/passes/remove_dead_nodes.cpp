#include <algorithm>
#include <unordered_map>

#include "graph/editor.hpp"
#include "ops/custom.hpp"
#include "ops/variable.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {
namespace {

/// Tells which nodes write a variable or call the caller's code, themselves or in a body. It walks
/// a shared body once.
class Effects {
 public:
  bool in(const Node& node) {
    if (node.op.as<ops::Custom>()) return true;
    if (node.op.role() == Role::state) return node.op.as<ops::ReadVariable>() == nullptr;
    return std::ranges::any_of(node.bodies, [this](const Body& body) { return in(body); });
  }

 private:
  bool in(const Body& body) {
    if (const auto found = known_.find(body); found != known_.end()) return found->second;
    const bool writes = std::ranges::any_of(body->nodes, [this](const Node& n) { return in(n); });
    return known_[body] = writes;
  }

  std::unordered_map<Body, bool> known_;
};

}  // namespace

void remove_dead_nodes(Graph& graph) {
  GraphEditor editor(graph);
  Effects effects;
  const auto is_used = [&](ValueId id) { return editor.use_count(id) > 0; };
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    Node& node = graph.nodes[index];
    if (std::ranges::none_of(node.outputs, is_used) && !effects.in(node)) editor.erase(node);
  }
  editor.finish();
}

}  // namespace pinnace::passes

#include "graph/editor.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "graph/type_check.hpp"
#include "pinnace/error.hpp"

namespace pinnace {
namespace {

void drop_repeats(std::vector<std::string>& names) {
  if (names.size() < 2) return;
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
}

template <class Visit>
void for_each_reference(Graph& graph, const Visit& visit) {
  const auto visit_all = [&](std::vector<ValueId>& ids) {
    for (ValueId& id : ids) {
      if (id != kNoValue) visit(id);
    }
  };
  visit_all(graph.inputs);
  visit_all(graph.outputs);
  for (Node& node : graph.nodes) {
    visit_all(node.inputs);
    visit_all(node.outputs);
  }
}

class BodyRewriter {
 public:
  explicit BodyRewriter(FunctionRef<void(Graph&)> rewrite) : rewrite_(rewrite) {}

  void apply(Graph& graph) {
    for (Node& node : graph.nodes) {
      for (Body& body : node.bodies) body = rewritten(body);
    }
    rewrite_(graph);
  }

 private:
  Body rewritten(const Body& body) {
    if (const auto found = done_.find(body); found != done_.end()) return found->second;
    try {
      Graph copy = *body;
      apply(copy);
      return done_[body] = std::make_shared<const Graph>(std::move(copy));
    } catch (const Error&) {
      return done_[body] = body;
    }
  }

  FunctionRef<void(Graph&)> rewrite_;
  std::unordered_map<Body, Body> done_;
};

}  // namespace

GraphEditor::GraphEditor(Graph& graph) : graph_(graph), links_(graph.values.size()) {
  uses_.reserve(2 * graph.nodes.size());
  for (Node& node : graph.nodes) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) link(&node, i);
    for (const ValueId id : node.outputs) links_[id].producer = &node;
  }
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) link(nullptr, i);
}

ValueId GraphEditor::add_constant(std::string name, TensorType type, Bytes data) {
  const ValueId id = graph_.add_constant(std::move(name), std::move(type), std::move(data));
  links_.emplace_back();
  return id;
}

ValueId GraphEditor::add_before(const Node& position, Operator op, std::vector<ValueId> inputs,
                                const Quantization& declared) {
  Node made{.op = std::move(op), .inputs = std::move(inputs), .origins = position.origins};
  TensorType type = infer_outputs(made, graph_.operands(made), {&declared, 1}).front();
  made.outputs = {static_cast<ValueId>(graph_.values.size())};
  // The layer's bare name may be that of the tensor that the model has there.
  graph_.values.push_back({fmt::format("{} ({})", made.name(), made.op.name()), std::move(type)});

  Node& node = added_[&position].emplace_back(std::move(made));
  links_.push_back({.producer = &node});
  for (std::size_t i = 0; i < node.inputs.size(); ++i) link(&node, i);
  return node.outputs[0];
}

void GraphEditor::rewrite(Node& node, Operator op, std::vector<ValueId> inputs) {
  node.op = std::move(op);
  std::vector<ValueId> old_inputs = std::exchange(node.inputs, std::move(inputs));
  for (std::size_t i = 0; i < node.inputs.size(); ++i) link(&node, i);
  for (const ValueId id : old_inputs) unlink(id);

  std::vector<Node*> parts = erase_unread(std::move(old_inputs));
  std::ranges::reverse(parts);
  parts.push_back(&node);
  // The longest list is moved and not copied, so that merging a chain takes linear time.
  const auto longest =
      std::ranges::max_element(parts, {}, [](const Node* part) { return part->origins.size(); });
  std::vector<std::string> origins = std::exchange((*longest)->origins, {});
  for (const Node* part : parts) {
    origins.insert(origins.end(), part->origins.begin(), part->origins.end());
  }
  node.origins = std::move(origins);
}

bool GraphEditor::bypass(Node& node, ValueId source) {
  const ValueId result = node.outputs[0];
  const Shape& old_shape = graph_.type(result).shape;
  const Shape& new_shape = graph_.type(source).shape;
  if (is_output(result) ? new_shape != old_shape : !fits(new_shape, old_shape)) return false;
  replace_uses(result, source);
  erase_unread({result});
  return true;
}

void GraphEditor::set_input(Node& node, std::size_t index, ValueId id) {
  if (index >= node.inputs.size()) node.inputs.resize(index + 1, kNoValue);
  const ValueId old = std::exchange(node.inputs[index], id);
  link(&node, index);
  unlink(old);
}

void GraphEditor::replace_uses(ValueId from, ValueId to) {
  links_[from].is_output = false;
  for (std::uint32_t next = std::exchange(links_[from].last_use, kNoUse); next != kNoUse;) {
    const Use use = uses_[next];
    next = use.previous;
    if ((use.node != nullptr ? use.node->input(use.index) : slot(use)) != from) continue;
    slot(use) = to;
    link(use.node, use.index);
    unlink(from);
  }
}

void GraphEditor::erase(Node& node) {
  for (ValueId& id : node.inputs) unlink(std::exchange(id, kNoValue));
  for (const ValueId id : node.outputs) links_[id].producer = nullptr;
  erased_.insert(&node);
}

void GraphEditor::absorb(Node& node, Node& reader) {
  std::swap(node.outputs, reader.outputs);
  erase(reader);
  for (const ValueId id : node.outputs) links_[id].producer = &node;
  node.origins.insert(node.origins.end(), reader.origins.begin(), reader.origins.end());
}

void GraphEditor::finish() {
  if (erased_.empty() && added_.empty()) {
    for (Node& node : graph_.nodes) drop_repeats(node.origins);
    return drop_unused_values(graph_);
  }
  std::vector<Node> kept;
  kept.reserve(graph_.nodes.size());
  const auto keep = [&](Node& node) {
    if (erased_.contains(&node)) return;
    drop_repeats(node.origins);
    kept.push_back(std::move(node));
  };
  for (Node& node : graph_.nodes) {
    if (const auto found = added_.find(&node); found != added_.end()) {
      std::ranges::for_each(found->second, keep);
    }
    keep(node);
  }
  graph_.nodes = std::move(kept);
  drop_unused_values(graph_);
}

ValueId& GraphEditor::slot(const Use& use) const {
  return use.node != nullptr ? use.node->inputs[use.index] : graph_.outputs[use.index];
}

void GraphEditor::link(Node* node, std::size_t index) {
  Use use{node, static_cast<std::uint32_t>(index)};
  if (slot(use) == kNoValue) return;
  Links& links = links_[slot(use)];
  use.previous = std::exchange(links.last_use, static_cast<std::uint32_t>(uses_.size()));
  uses_.push_back(use);
  ++links.use_count;
  if (use.node == nullptr) links.is_output = true;
}

void GraphEditor::unlink(ValueId id) {
  if (id != kNoValue && --links_[id].use_count == 0) graph_.values[id].constant = {};
}

/// Erases the producers of those values that nothing reads, and theirs in turn. Returns them.
std::vector<Node*> GraphEditor::erase_unread(std::vector<ValueId> candidates) {
  const auto is_read = [&](ValueId id) { return use_count(id) > 0; };
  std::vector<Node*> erased;
  while (!candidates.empty()) {
    Node* node = candidates.back() == kNoValue ? nullptr : producer(candidates.back());
    candidates.pop_back();
    if (node == nullptr || std::ranges::any_of(node->outputs, is_read)) continue;
    if (node->op.role() == Role::control || node->op.role() == Role::state) continue;
    candidates.insert(candidates.end(), node->inputs.begin(), node->inputs.end());
    erase(*node);
    erased.push_back(node);
  }
  return erased;
}

void drop_unused_values(Graph& graph) {
  std::vector<bool> is_used(graph.values.size());
  for_each_reference(graph, [&](ValueId id) { is_used[id] = true; });
  if (std::find(is_used.begin(), is_used.end(), false) == is_used.end()) return;

  std::vector<ValueId> new_ids(graph.values.size());
  ValueId kept = 0;
  for (ValueId id = 0; id < new_ids.size(); ++id) {
    if (!is_used[id]) continue;
    if (kept != id) graph.values[kept] = std::move(graph.values[id]);
    new_ids[id] = kept++;
  }
  graph.values.resize(kept);
  for_each_reference(graph, [&](ValueId& id) { id = new_ids[id]; });
}

void rewrite_with_bodies(Graph& graph, FunctionRef<void(Graph&)> rewrite) {
  BodyRewriter(rewrite).apply(graph);
}

}  // namespace pinnace

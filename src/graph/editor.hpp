#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.hpp"
#include "graph/graph.hpp"

namespace pinnace {

/// Rewires a graph while it tracks what makes and reads each value. Nodes and value ids stay where
/// they are until `finish`, so a pass can edit as it loops over `graph.nodes`. A constant's bytes
/// are released as soon as its last use goes.
class GraphEditor {
 public:
  explicit GraphEditor(Graph& graph);

  const Graph& graph() const { return graph_; }

  /// Null for an input or a constant.
  Node* producer(ValueId id) const { return links_[id].producer; }

  /// How many inputs of nodes and outputs of the graph are this value.
  std::size_t use_count(ValueId id) const { return links_[id].use_count; }

  bool is_output(ValueId id) const { return links_[id].is_output; }

  ValueId add_constant(std::string name, TensorType type, Bytes data);

  /// Adds a node of one output, and returns that. It runs just before `position`, which is one of
  /// `graph.nodes`, and has its origins.
  ValueId add_before(const Node& position, Operator op, std::vector<ValueId> inputs,
                     const Quantization& declared = {});

  /// Has `node` compute its outputs in another way. The nodes that only it needed are erased, and
  /// it takes over their origins.
  void rewrite(Node& node, Operator op, std::vector<ValueId> inputs);

  /// Erases `node`, whose one output equals `source`, and the nodes that only it needed. Does
  /// nothing if that would lose a known dimension or change the type of an output of the graph.
  bool bypass(Node& node, ValueId source);

  /// `index` may be past the node's last input.
  void set_input(Node& node, std::size_t index, ValueId id);

  /// Makes all that reads `from`, the graph's outputs included, read `to`.
  void replace_uses(ValueId from, ValueId to);

  /// Removes `node`. Its outputs must be unused, or be given another source.
  void erase(Node& node);

  /// Erases `reader`, whose work `node` now does: `node` takes over its outputs and its origins.
  void absorb(Node& node, Node& reader);

  /// Drops the erased nodes, the unused values and repeated origins. This ends the editing.
  void finish();

 private:
  static constexpr std::uint32_t kNoUse = UINT32_MAX;

  /// An input of a node or, with no node, an output of the graph.
  struct Use {
    Node* node;
    std::uint32_t index;
    std::uint32_t previous = kNoUse;  ///< In `uses_`: the use of the same value before this one.
  };

  struct Links {
    Node* producer = nullptr;
    std::uint32_t last_use = kNoUse;  ///< Some uses may since have been erased or rewired.
    std::uint32_t use_count = 0;
    bool is_output = false;
  };

  ValueId& slot(const Use& use) const;
  void link(Node* node, std::size_t index);
  void unlink(ValueId id);
  std::vector<Node*> erase_unread(std::vector<ValueId> candidates);

  Graph& graph_;
  std::vector<Links> links_;
  std::vector<Use> uses_;  ///< One list for all values, since each pass makes an editor.
  std::unordered_set<const Node*> erased_;
  std::unordered_map<const Node*, std::list<Node>> added_;  ///< By the node that they precede.
};

/// Drops the values that are no input, no output and no node's, and renumbers the rest in order.
void drop_unused_values(Graph& graph);

/// Applies `rewrite` to the bodies within `graph`, innermost first, and then to `graph`. A shared
/// body is rewritten once and stays shared. One on which `rewrite` fails is kept as it was, since a
/// run may never enter it.
void rewrite_with_bodies(Graph& graph, FunctionRef<void(Graph&)> rewrite);

}  // namespace pinnace

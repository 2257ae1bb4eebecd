#include <algorithm>
#include <deque>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "base/name_table.hpp"
#include "graph/editor.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {
namespace {

/// Constants up to this size, such as shapes and scalars, are compared by their contents.
constexpr std::size_t kSmallConstantBytes = 256;

/// Bytes that are equal only if all that was added to them is, bit for bit.
class Key {
 public:
  template <class T>
    requires std::is_scalar_v<T>
  void add(T scalar) {
    bytes_.append(reinterpret_cast<const char*>(&scalar), sizeof scalar);
  }

  template <class List>
    requires requires(const List& list) { list.begin(); }
  void add(const List& list) {
    add(list.end() - list.begin());
    for (const auto& element : list) add(element);
  }

  void add(const TensorType& type) {
    add(type.dtype);
    add(type.shape);
    add(type.quantization.scales);
    add(type.quantization.zero_points);
    add(type.quantization.axis);
  }

  void add(const Attribute& attribute) {
    std::visit([this](const auto& value) { add(value); }, attribute.value);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

Key key_of(const Value& constant) {
  Key key;
  key.add(constant.type);
  key.add(constant.constant.span());
  return key;
}

Key key_of(const Graph& graph, const Node& node) {
  Key key;
  key.add(node.op.name());
  key.add(node.op.attributes());
  key.add(node.inputs);
  for (const ValueId id : node.outputs) key.add(graph.type(id));
  return key;
}

void merge_small_constants(const Graph& graph, GraphEditor& editor) {
  std::unordered_map<std::string, ValueId> firsts;
  for (ValueId id = 0; id < graph.values.size(); ++id) {
    const Value& value = graph.values[id];
    if (!value.is_constant() || value.constant.size() > kSmallConstantBytes) continue;
    const auto [first, is_new] = firsts.try_emplace(key_of(value).bytes(), id);
    if (!is_new) editor.replace_uses(id, first->second);
  }
}

/// Finds the first of the nodes that are alike. Those have the same latest input, so a node needs
/// no key until another has that one too, and most never do.
class Firsts {
 public:
  explicit Firsts(const Graph& graph) : graph_(graph), readers_(graph.values.size() + 1) {}

  Node& like(Node& node) {
    ValueId latest = 0;
    for (const ValueId id : node.inputs)
      latest = std::max<ValueId>(latest, id + 1);  // kNoValue is 0.
    Readers& readers = readers_[latest];
    if (readers.first == nullptr) return *(readers.first = &node);
    if (!std::exchange(readers.have_keys, true)) by_key(*readers.first);
    return by_key(node);
  }

 private:
  struct Readers {
    Node* first = nullptr;
    bool have_keys = false;
  };

  Node& by_key(Node& node) {
    const std::string& key = keys_.emplace_back(key_of(graph_, node).bytes());
    return *keyed_.add(key, &node).first;
  }

  const Graph& graph_;
  std::vector<Readers> readers_;
  std::deque<std::string> keys_;
  NameTable<Node*> keyed_;
};

}  // namespace

void merge_common_nodes(Graph& graph) {
  GraphEditor editor(graph);
  merge_small_constants(graph, editor);
  Firsts firsts(graph);
  for (Node& node : graph.nodes) {
    if (node.op.role() == Role::state || node.op.role() == Role::control) continue;
    Node& first = firsts.like(node);
    if (&first == &node) continue;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      editor.replace_uses(node.outputs[i], first.outputs[i]);
    }
    first.origins.insert(first.origins.end(), node.origins.begin(), node.origins.end());
    editor.erase(node);
  }
  editor.finish();
}

}  // namespace pinnace::passes

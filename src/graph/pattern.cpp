#include "graph/pattern.hpp"

namespace pinnace::pattern {

Pattern Pattern::bind(ValueId& target) const {
  return Pattern([inner = *this, &target](const GraphEditor& editor, ValueId id) {
    target = id;
    return inner.matches(editor, id);
  });
}

Pattern Pattern::used_once() const {
  return Pattern([inner = *this](const GraphEditor& editor, ValueId id) {
    return id != kNoValue && editor.use_count(id) == 1 && inner.matches(editor, id);
  });
}

Pattern anything() {
  return Pattern([](const GraphEditor& /*editor*/, ValueId /*id*/) { return true; });
}

Pattern omitted() {
  return Pattern([](const GraphEditor& /*editor*/, ValueId id) { return id == kNoValue; });
}

Pattern constant() {
  return Pattern([](const GraphEditor& editor, ValueId id) {
    return id != kNoValue && editor.graph().values[id].is_constant();
  });
}

Pattern same_as(const ValueId& bound) {
  return Pattern([&bound](const GraphEditor& /*editor*/, ValueId id) { return id == bound; });
}

Pattern result_of(std::function<bool(const Operator&)> test, std::vector<Pattern> inputs) {
  return Pattern(
      [test = std::move(test), inputs = std::move(inputs)](const GraphEditor& editor, ValueId id) {
        const Node* node = id == kNoValue ? nullptr : editor.producer(id);
        if (node == nullptr || !test(node->op)) return false;
        for (std::size_t i = 0; i < inputs.size(); ++i) {
          if (!inputs[i].matches(editor, node->input(i))) return false;
        }
        return true;
      });
}

Pattern operator|(Pattern first, Pattern second) {
  return Pattern([first = std::move(first), second = std::move(second)](const GraphEditor& editor,
                                                                        ValueId id) {
    return first.matches(editor, id) || second.matches(editor, id);
  });
}

}  // namespace pinnace::pattern

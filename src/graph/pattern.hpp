#pragma once

// Describes how a value is computed, so that a fusion reads like its formula:
//
//     ValueId x = kNoValue;
//     const Pattern padded = result_of(is<ops::Pad>, {anything().bind(x), constant()});
//     if (padded.matches(editor, id)) ...

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "graph/editor.hpp"

namespace pinnace::pattern {

class Pattern {
 public:
  using Test = std::function<bool(const GraphEditor&, ValueId)>;

  explicit Pattern(Test test) : test_(std::make_shared<const Test>(std::move(test))) {}

  bool matches(const GraphEditor& editor, ValueId id) const { return (*test_)(editor, id); }

  /// This pattern, which also stores the value in `target`. Read that only after a whole match.
  Pattern bind(ValueId& target) const;

  /// This pattern, for a value that nothing else reads, be it a node or the graph's caller.
  Pattern used_once() const;

 private:
  std::shared_ptr<const Test> test_;  ///< Formulas repeat their parts, and would copy them deeply.
};

/// Any value, or an omitted input.
Pattern anything();

Pattern omitted();
Pattern constant();

/// The value that an earlier part of the same pattern has bound to `bound`.
Pattern same_as(const ValueId& bound);

/// An output of a node whose operator passes `test`, and whose first inputs match `inputs`.
Pattern result_of(std::function<bool(const Operator&)> test, std::vector<Pattern> inputs);

/// `first`, or else `second`.
Pattern operator|(Pattern first, Pattern second);

/// Whether `op` is one of these operators.
template <class... Definitions>
bool is(const Operator& op) {
  return (... || (op.as<Definitions>() != nullptr));
}

}  // namespace pinnace::pattern

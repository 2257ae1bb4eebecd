#pragma once

// A type says only that a dimension is unknown. This finds which unknown dimensions are the same,
// by following them through operators and through the lists that a model makes of them.

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.hpp"
#include "graph/graph.hpp"
#include "passes/site.hpp"
#include "passes/symbol_table.hpp"
#include "passes/symbolic_size.hpp"

namespace pinnace::passes {

/// Sizes of which some may be missing: nothing is known of those.
using PartialSizes = std::vector<std::optional<SymbolicSize>>;

/// What it says of a value stays true while the graph is edited.
class Dimensions {
 public:
  explicit Dimensions(const Graph& graph);

  const SymbolicShape& of(ValueId id);

  /// The elements of a short integer list or scalar, and nothing for any other value.
  std::optional<PartialSizes> entries(ValueId id) const;

  /// The dimensions that a Reshape asks for. It gives them unless one of them turns out 0.
  SymbolicShape requested_by(const Node& reshape);

  /// The dimensions that two shapes broadcast to.
  PartialSizes broadcast(PartialSizes a, PartialSizes b);

 private:
  PartialSizes follow_shape(const Node& node);
  PartialSizes follow_reshape(const Node& node);
  PartialSizes follow_product(const Node& node);
  PartialSizes follow_broadcast(const Node& node);
  PartialSizes follow_join(const Node& node);
  PartialSizes follow_slice(const Node& node);
  PartialSizes follow_range(const Node& node) const;
  std::optional<PartialSizes> follow_list(const Node& node);
  std::optional<PartialSizes> follow_arithmetic(const Node& node);
  std::optional<PartialSizes> follow_choice(const Node& node) const;
  void follow_comparison(const Node& node);
  const SymbolicShape& define(ValueId id, PartialSizes sizes);

  const Graph& graph_;
  std::unordered_map<ValueId, SymbolicShape> shapes_;
  std::unordered_map<ValueId, PartialSizes> lists_;
  std::unordered_set<ValueId> never_true_;  ///< Booleans that are false throughout.
  SymbolTable symbols_;
};

/// As for_each_site, with the Dimensions of the graph that holds the site.
void for_each_site_with_dimensions(Graph& graph, FunctionRef<void(const Site&, Dimensions&)> visit);

}  // namespace pinnace::passes

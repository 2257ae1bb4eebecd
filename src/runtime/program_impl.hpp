#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/model_impl.hpp"
#include "pinnace/program.hpp"
#include "runtime/placed_graph.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/registry.hpp"
#include "runtime/variables.hpp"

namespace pinnace {

/// Each member may refer to those before it.
struct Program::Impl {
  /// As the public compile(), choosing among `known`.
  static Program compile(const Model& model, const CompileOptions& options,
                         std::span<const KnownBackend> known);

  static const Impl& of(const Program& program) { return *program.impl_; }

  Impl(const Model& source, const CompileOptions& options,
       std::vector<std::shared_ptr<const Backend>> chosen);

  /// The plan for inputs of these shapes, which fit the model's. It must not outlive the program.
  std::shared_ptr<const GraphPlan> plan(std::span<const Shape> shapes) const;

  Model model;
  std::size_t threads;
  std::vector<std::shared_ptr<const Backend>> backends;
  VariableTable variables;
  PlacedGraph graph;
  mutable PlanCache plans;
  std::vector<NodePlacement> placement;  ///< As it stood at the end of compile().
};

}  // namespace pinnace

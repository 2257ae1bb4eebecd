#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/allocator_scope.hpp"
#include "model/model_impl.hpp"
#include "pinnace/program.hpp"
#include "runtime/chosen_backends.hpp"
#include "runtime/staged_graph.hpp"
#include "runtime/variables.hpp"
#include "tracing/label.hpp"

namespace pinnace {

/// Each member may refer to those before it.
struct Program::Impl {
  static Program compile(const Model& model, const CompileOptions& options);
  static const Impl& of(const Program& program) { return *program.impl_; }

  /// Places and compiles, and makes no plan.
  Impl(const Model& source, const CompileOptions& options, ChosenBackends chosen);
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl();

  /// Plans if the shapes are known, fills in the reports, and tells the backends.
  void load();

  Survey survey() const;

  Model model;
  tracing::Label run_label;
  Allocator allocator;
  ChosenBackends backends;
  VariableTable variables;
  BackendHints hints;
  Body graph;                         ///< As it was placed.
  std::optional<Segment> whole;       ///< If the inputs' shapes tell all others.
  std::optional<StagedGraph> staged;  ///< If they do not.

  // As they stood at the end of load().
  std::vector<NodePlacement> placement;  ///< With the watches, and with no tensors.
  std::vector<Edge> edges;
  bool is_loaded = false;
};

}  // namespace pinnace

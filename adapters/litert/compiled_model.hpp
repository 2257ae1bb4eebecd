#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pinnace/runner.hpp"
#include "settings.hpp"

namespace pinnace::litert {

/// A model that is compiled again when its inputs' shapes or the thread count call for that.
///
/// At first it is compiled for the very shapes, which some backends need. A dimension that changes
/// between runs is then left open, so that a loop or a stream does not compile at every step.
class CompiledModel {
 public:
  /// `guess` is what the shapes seem to be before the host has worked them out.
  CompiledModel(Model model, std::shared_ptr<const Settings> settings, std::span<const Shape> guess,
                int host_threads);

  const Model& model() const { return model_; }
  std::vector<NodePlacement> placement() const { return program_.value().placement(); }

  bool serves(std::span<const Shape> shapes, int host_threads) const;
  void adapt_to(std::span<const Shape> shapes, int host_threads);

  Runner& runner() { return runner_.value(); }
  void note_run() { has_run_ = true; }

 private:
  bool try_open_shapes(std::span<const Shape> shapes, int host_threads);
  void compile_for(std::span<const Shape> shapes, int host_threads);

  Model model_;
  std::shared_ptr<const Settings> settings_;
  std::optional<Program> program_;
  std::optional<Runner> runner_;
  std::size_t threads_ = 0;
  std::size_t refusals_ = 0;  ///< How often a backend has passed a node of the program on.
  bool has_run_ = false;
  bool may_open_shapes_ = true;
};

}  // namespace pinnace::litert

#pragma once

#include <memory>
#include <vector>

#include "compiled_model.hpp"
#include "writer.hpp"

namespace pinnace::litert {

/// What stands in the host's graph for some of its nodes. It runs in the host's own tensors, and
/// keeps no state but in the host's variables, so that whatever reads or resets those still works.
class Partition {
 public:
  /// Compiles it for the shapes that its inputs have now.
  Partition(const abi::Context& context, BoundModel bound,
            std::shared_ptr<const Settings> settings);

  std::vector<NodePlacement> placement() const { return compiled_.placement(); }

  /// Gives the outputs their shapes, or makes them dynamic if only a run can tell.
  void prepare(abi::Context& context);

  void invoke(abi::Context& context);

 private:
  void follow_inputs(const abi::Context& context);
  void run_in_place(abi::Context& context);
  void run_and_copy(abi::Context& context);
  void store_states(abi::Context& context) const;

  std::vector<int> inputs_;
  std::vector<int> outputs_;
  std::vector<int> states_;
  std::vector<Shape> input_shapes_;
  CompiledModel compiled_;

  bool is_planned_ = false;           ///< Whether the next two are for `input_shapes_`.
  std::vector<Shape> result_shapes_;  ///< Of the outputs, and then of the states.
  std::vector<Tensor> new_states_;    ///< A run may not write over its inputs.

  // Members, so that a run allocates nothing.
  std::vector<TensorView> input_views_;
  std::vector<MutableTensorView> result_views_;
};

}  // namespace pinnace::litert

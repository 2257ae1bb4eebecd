#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "memory/location.hpp"
#include "pinnace/model.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace {

/// Turns a caller's tensors into the Buffers that a plan expects. Every check fails with
/// `invalid_argument`, and only the constructor allocates.
class Bindings {
 public:
  /// `model` outlives this.
  explicit Bindings(const Model& model);

  /// Checks the number and the data types of the inputs.
  void check_inputs(std::span<const TensorView> inputs) const;

  /// Checks that there is a shape for each input, that it is known, and that it fits the model's.
  void check_input_shapes(std::span<const Shape> shapes) const;

  /// Readies this for a plan. Returns the size of an arena that holds its workspace, and then room
  /// for a copy of each tensor that could be misaligned.
  std::size_t resize(std::span<const Shape> input_shapes, std::span<const Shape> output_shapes,
                     std::size_t workspace_bytes);

  /// Checks the outputs, and that no buffer is null or overlaps an output.
  Buffers bind(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
               std::byte* arena);

  /// Delivers the outputs that were misaligned.
  void finish(std::span<const MutableTensorView> outputs) const;

 private:
  /// An input or an output.
  struct Port {
    const TensorInfo* info;
    bool is_output;
    Shape shape;
    std::size_t bytes = 0;
    std::size_t staging_offset = 0;

    std::string describe() const;
    void check(const TensorView& given, const Shape& expected) const;

    /// Whether `data` cannot be handed to a plan as it is.
    bool needs_staging(const void* data) const;
  };

  struct Range {
    std::uintptr_t begin;
    const Port* port;

    std::uintptr_t end() const { return begin + port->bytes; }
  };

  void check_overlaps();

  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<const void*> input_pointers_;
  std::vector<void*> output_pointers_;
  std::vector<Range> ranges_;
};

}  // namespace pinnace

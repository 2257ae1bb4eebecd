#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/function_ref.hpp"
#include "pinnace/model.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace {

/// Turns a caller's tensors into the pointers that a plan expects. Every check fails with
/// `invalid_argument`. Only the constructor allocates, and `spare` as it grows.
class Bindings {
 public:
  /// `model` outlives this.
  explicit Bindings(const Model& model);

  /// Checks the number and the data types of the inputs.
  void check_inputs(std::span<const TensorView> inputs) const;

  /// Checks that there is a shape for each input, that it is known, and that it fits the model's.
  void check_input_shapes(std::span<const Shape> shapes) const;

  /// These two set the shapes of a run. They reserve room in an arena, from the offset `start` on,
  /// for a copy of each tensor that could be misaligned, and return where that room ends.
  std::size_t resize_inputs(std::span<const Shape> shapes, std::size_t start);
  std::size_t resize_outputs(std::span<const Shape> shapes, std::size_t start);

  /// Checks that no input is null, and returns aligned pointers.
  std::span<const void* const> bind_inputs(std::span<const TensorView> inputs, std::byte* arena);

  /// Checks the outputs, and that none is null or overlaps another or a part of a bound input.
  void check_outputs(std::span<const MutableTensorView> outputs);

  /// As check_outputs, and returns aligned pointers.
  std::span<void* const> bind_outputs(std::span<const MutableTensorView> outputs, std::byte* arena);

  /// Whether a checked output has the bytes of an input.
  bool has_shared_buffers() const { return !shared_.empty(); }

  /// Binds a copy in `spare` for each input that has the bytes of an output, but may not.
  void set_aside_inputs(FunctionRef<bool(std::size_t input, std::size_t output)> may_share,
                        GrowingBuffer& spare);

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

  struct SharedBuffer {
    std::size_t input;
    std::size_t output;
  };

  static std::size_t resize(std::span<Port> ports, std::span<const Shape> shapes,
                            std::size_t start);
  void add_range(const Port& port, const void* data);
  void check_overlaps();

  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<const void*> input_pointers_;
  std::vector<void*> output_pointers_;
  std::vector<Range> ranges_;
  std::vector<SharedBuffer> shared_;
};

}  // namespace pinnace

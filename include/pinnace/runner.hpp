#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pinnace/export.hpp"
#include "pinnace/program.hpp"
#include "pinnace/run_options.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace {

/// A part of the runner's working memory on the host, which a step starts to use.
struct ArenaBlock {
  std::string tensor;  ///< Empty for the memory that a kernel keeps to itself.
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::size_t last_step = 0;  ///< The last to use it, perhaps for another tensor of the same bytes.
};

/// One step of a run: a node, or several that a backend fused. In a loop, its iterations add up.
struct NodeTiming {
  std::string name;  ///< The layers of the model that it came from.
  std::string op;
  std::string backend;
  std::string kernel;
  std::int64_t multiply_adds = 0;
  std::chrono::nanoseconds time{};

  std::vector<std::string> layers;   ///< The parts of `name`.
  std::size_t bytes = 0;             ///< Of its operands, weights and results.
  bool multiplies_bytes = false;     ///< Whether a factor of its products has 8 bits.
  std::size_t threads = 1;           ///< Those that its plan asks for.
  std::vector<std::size_t> sources;  ///< The earlier steps whose results it reads.
  std::vector<ArenaBlock> arena;
};

/// Runs a Program. It holds the working memory and the model's state, so one thread at a time may
/// use it; give each thread its own. Inputs and outputs are in the model's order.
class PINNACE_API Runner {
 public:
  explicit Runner(const Program& program);

  /// A runner whose variables are those of `sharer`, as they are now, for as long as either lives.
  /// Both models must have variables of the same names and types, as the signatures of one file do.
  /// One thread at a time may use the runners that share.
  Runner(const Program& program, const Runner& sharer);

  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;
  ~Runner();

  /// Runs the model and returns new tensors. The inputs' shapes set the unknown dimensions.
  std::vector<Tensor> run(std::span<const TensorView> inputs, const RunOptions& options = {});
  std::vector<Tensor> run(std::initializer_list<TensorView> inputs,
                          const RunOptions& options = {}) {
    return run(std::span(inputs.begin(), inputs.size()), options);
  }

  /// Runs the model into the caller's buffers. An output may have the very bytes of an input, as
  /// for a decoder's cache; it may not otherwise overlap an input or another output.
  /// Once the runner has met these input shapes, this allocates nothing, as long as they are among
  /// the last 32 sets that the program has planned for or looked up. Where an output's shape
  /// depends on the inputs' elements, a buffer of another shape is refused only after the model has
  /// run.
  void run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
           const RunOptions& options = {});

  /// The shapes of the outputs for inputs of these shapes. It also readies the runner for them. A
  /// dimension that depends on the inputs' elements, or on the path of a run, is kUnknown.
  std::vector<Shape> output_shapes(std::span<const Shape> input_shapes);

  /// Runs the model once and returns the time of each step, in the order in which they ran.
  std::vector<NodeTiming> time_nodes(std::span<const TensorView> inputs);

  /// The same for a run into the caller's buffers.
  std::vector<NodeTiming> time_nodes(std::span<const TensorView> inputs,
                                     std::span<const MutableTensorView> outputs);

  /// Returns the model's variables to their initial values.
  void reset();

  /// Lets backends with memory of their own use tensors that lie in `memory` without copying them,
  /// where they can. It must last until it is forgotten, or the runner ends.
  void import_memory(std::span<std::byte> memory);

  /// The same for `size` bytes of a file, such as a dma-buf. Returns where they are mapped, which
  /// is what tensors point into. If the descriptor is read-only, so is that. It may then be closed.
  std::span<std::byte> import_descriptor(int descriptor, std::size_t size,
                                         std::uint64_t offset = 0);

  /// Ends the import that starts at `data`.
  void forget_import(const void* data);

  /// Frees the working memory, on the host and on devices. The variables and the imports stay.
  void release_memory();

  /// Takes back what was released, which the next run would otherwise do.
  void acquire_memory();

 private:
  class PINNACE_HIDDEN Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pinnace

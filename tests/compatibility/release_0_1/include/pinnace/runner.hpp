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
struct ArenaBlock {
  std::string tensor;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::size_t last_step = 0;
};
struct NodeTiming {
  std::string name;
  std::string op;
  std::string backend;
  std::string kernel;
  std::int64_t multiply_adds = 0;
  std::chrono::nanoseconds time{};
  std::vector<std::string> layers;
  std::size_t bytes = 0;
  bool multiplies_bytes = false;
  std::size_t threads = 1;
  std::vector<std::size_t> sources;
  std::vector<ArenaBlock> arena;
};
class PINNACE_API Runner {
 public:
  explicit Runner(const Program& program);
  Runner(const Program& program, const Runner& sharer);
  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;
  ~Runner();
  std::vector<Tensor> run(std::span<const TensorView> inputs, const RunOptions& options = {});
  std::vector<Tensor> run(std::initializer_list<TensorView> inputs,
                          const RunOptions& options = {}) {
    return run(std::span(inputs.begin(), inputs.size()), options);
  }
  void run(std::span<const TensorView> inputs, std::span<const MutableTensorView> outputs,
           const RunOptions& options = {});
  std::vector<Shape> output_shapes(std::span<const Shape> input_shapes);
  std::vector<NodeTiming> time_nodes(std::span<const TensorView> inputs);
  std::vector<NodeTiming> time_nodes(std::span<const TensorView> inputs,
                                     std::span<const MutableTensorView> outputs);
  void reset();
  void import_memory(std::span<std::byte> memory);
  std::span<std::byte> import_descriptor(int descriptor, std::size_t size,
                                         std::uint64_t offset = 0);
  void forget_import(const void* data);
  void release_memory();
  void acquire_memory();

 private:
  class PINNACE_HIDDEN Impl;
  std::unique_ptr<Impl> impl_;
};
}  // namespace pinnace

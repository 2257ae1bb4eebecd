#pragma once
#include <functional>
#include <future>
#include <memory>
#include <vector>
#include "pinnace/export.hpp"
#include "pinnace/program.hpp"
#include "pinnace/run_options.hpp"
#include "pinnace/tensor.hpp"
namespace pinnace {
class PINNACE_API AsyncRunner {
 public:
  using Outcome = std::future<std::vector<Tensor>>;
  explicit AsyncRunner(const Program& program);
  AsyncRunner(AsyncRunner&& other) noexcept;
  AsyncRunner& operator=(AsyncRunner&& other) noexcept;
  ~AsyncRunner();
  Outcome run(std::vector<Tensor> inputs, RunOptions options = {});
  void run(std::vector<Tensor> inputs, RunOptions options, std::function<void(Outcome)> done);
  void reset();

 private:
  class PINNACE_HIDDEN Impl;
  std::unique_ptr<Impl> impl_;
};
}  // namespace pinnace

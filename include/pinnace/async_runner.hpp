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

/// A Runner with a thread of its own, on which it runs what it is given, in order. Any number of
/// threads may give it runs. For runs that overlap, make several. It does not survive `fork`.
class PINNACE_API AsyncRunner {
 public:
  /// Its `get` returns the outputs of a run, or throws that run's Error.
  using Outcome = std::future<std::vector<Tensor>>;

  explicit AsyncRunner(const Program& program);
  AsyncRunner(AsyncRunner&& other) noexcept;
  AsyncRunner& operator=(AsyncRunner&& other) noexcept;

  /// Waits for the runs that it was given. From within one of its own callbacks it returns at once,
  /// and they still run.
  ~AsyncRunner();

  /// Queues a run. The elements of `inputs` are shared, and must not change until it has ended.
  Outcome run(std::vector<Tensor> inputs, RunOptions options = {});

  /// Queues a run, and then calls `done` on the runner's thread with an Outcome that is ready. The
  /// next run waits until `done` returns. An exception that leaves `done` is dropped.
  void run(std::vector<Tensor> inputs, RunOptions options, std::function<void(Outcome)> done);

  /// Returns the model's variables to their initial values, after the runs that are queued.
  void reset();

 private:
  class PINNACE_HIDDEN Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pinnace

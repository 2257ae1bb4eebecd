#include "pinnace/async_runner.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/errors.hpp"
#include "pinnace/runner.hpp"

namespace pinnace {

/// A job keeps what it throws in its own future, so none can end the thread.
using RunnerJob = std::packaged_task<void(Runner&)>;

/// The thread shares this with the AsyncRunner, which a callback may destroy.
class JobQueue {
 public:
  void push(RunnerJob job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    changed_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_one();
  }

  /// Waits for a job. It is not valid once the queue is closed and empty.
  RunnerJob pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || !jobs_.empty(); });
    if (jobs_.empty()) return {};
    RunnerJob job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<RunnerJob> jobs_;
  bool is_closed_ = false;
};

namespace {

void serve(const std::shared_ptr<JobQueue>& queue, Runner runner) {
  while (true) {
    RunnerJob job = queue->pop();
    if (!job.valid()) return;
    job(runner);
  }
}

std::packaged_task<std::vector<Tensor>(Runner&)> package_run(std::vector<Tensor> inputs,
                                                             RunOptions options) {
  std::vector<TensorView> views(inputs.begin(), inputs.end());
  return std::packaged_task<std::vector<Tensor>(Runner&)>(
      [inputs = std::move(inputs), views = std::move(views),
       options = std::move(options)](Runner& runner) { return runner.run(views, options); });
}

}  // namespace

class AsyncRunner::Impl {
 public:
  explicit Impl(const Program& program) {
    try {
      thread_ = std::thread(serve, queue_, Runner(program));
    } catch (const std::system_error& error) {
      fail(ErrorCode::out_of_memory, "cannot start the runner's thread: {}", error.what());
    }
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    queue_->close();
    if (thread_.get_id() == std::this_thread::get_id()) {
      thread_.detach();
    } else {
      thread_.join();
    }
  }

  static JobQueue& queue_of(AsyncRunner& runner) {
    if (!runner.impl_) fail(ErrorCode::invalid_argument, "the runner has been moved from");
    return *runner.impl_->queue_;
  }

 private:
  std::shared_ptr<JobQueue> queue_ = std::make_shared<JobQueue>();
  std::thread thread_;
};

AsyncRunner::AsyncRunner(const Program& program)
    : impl_(at_api_boundary([&] { return std::make_unique<Impl>(program); })) {}

AsyncRunner::AsyncRunner(AsyncRunner&& other) noexcept = default;
AsyncRunner& AsyncRunner::operator=(AsyncRunner&& other) noexcept = default;
AsyncRunner::~AsyncRunner() = default;

AsyncRunner::Outcome AsyncRunner::run(std::vector<Tensor> inputs, RunOptions options) {
  return at_api_boundary([&] {
    auto task = package_run(std::move(inputs), std::move(options));
    Outcome outcome = task.get_future();
    Impl::queue_of(*this).push(RunnerJob(std::move(task)));
    return outcome;
  });
}

void AsyncRunner::run(std::vector<Tensor> inputs, RunOptions options,
                      std::function<void(Outcome)> done) {
  if (!done) fail(ErrorCode::invalid_argument, "the callback is empty");
  at_api_boundary([&] {
    Impl::queue_of(*this).push(RunnerJob([task = package_run(std::move(inputs), std::move(options)),
                                          done = std::move(done)](Runner& runner) mutable {
      task(runner);
      done(task.get_future());
    }));
  });
}

void AsyncRunner::reset() {
  at_api_boundary([&] { Impl::queue_of(*this).push(RunnerJob(&Runner::reset)); });
}

}  // namespace pinnace

// NNAPI's execution: its arguments, its state, and one computation at a time.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compilation.hpp"
#include "event.hpp"

namespace pinnace::nnapi {

/// How a computation was asked for.
struct Request {
  ExecutionMode mode = ExecutionMode::synchronous;
  std::vector<std::shared_ptr<const Event>> dependencies;
  std::uint64_t timeout_after_dependencies = 0;
  Clock::time_point start = Clock::now();
};

class Execution {
 public:
  explicit Execution(std::shared_ptr<Compilation> compilation);

  const Compilation& compilation() const { return *compilation_; }
  void require_preparing() const;

  /// A null `buffer` omits the argument.
  void set_buffer(Direction direction, std::int32_t index, const ANeuralNetworksOperandType* type,
                  std::byte* buffer, std::size_t length);
  void set_memory(Direction direction, std::int32_t index, const ANeuralNetworksOperandType* type,
                  const std::shared_ptr<Memory>& memory, std::size_t offset, std::size_t length);
  void allow_padding(bool is_allowed);
  void set_measured(bool is_measured);
  void set_reusable(bool is_reusable);
  void set_timeout(std::uint64_t nanoseconds);

  /// Claims the execution for a computation, which `compute` or `abandon` must then end.
  void begin(const Request& request);
  Result compute(const Request& request) noexcept;
  void abandon() noexcept;

  /// What the last computation found.
  struct Output {
    Ints dimensions;
    bool fits = true;
  };
  const Output& output(std::int32_t index) const;
  std::uint64_t duration(std::int32_t code) const;

 private:
  enum class State { preparing, computing, completed };

  struct Argument {
    OperandType type;
    bool is_omitted = false;
    std::span<std::byte> bytes;  ///< Unless the memory is described. An input is only read.
    std::shared_ptr<Memory> memory;

    DescribedMemory* described() const { return std::get_if<DescribedMemory>(memory.get()); }
  };
  using Arguments = std::vector<std::optional<Argument>>;

  Argument start_argument(Direction direction, std::int32_t index,
                          const ANeuralNetworksOperandType* type) const;
  void check_length(Direction direction, const Argument& argument) const;
  Arguments& arguments(Direction direction);
  std::vector<std::byte*> place_outputs(const Specialization& specialization);
  void run(Clock::time_point deadline);

  std::shared_ptr<Compilation> compilation_;
  Arguments inputs_;
  Arguments outputs_;
  bool allows_padding_ = false;
  bool is_measured_ = false;
  bool is_reusable_ = false;
  std::uint64_t timeout_ = 0;

  std::atomic<State> state_ = State::preparing;  ///< Its change to `completed` publishes the rest.
  Result result_ = Result::no_error;
  std::vector<Output> found_;
  std::uint64_t running_time_ = kNotMeasured;
  std::uint64_t time_after_dependencies_ = kNotMeasured;
  std::uint64_t total_time_ = kNotMeasured;
};

}  // namespace pinnace::nnapi

struct ANeuralNetworksExecution : pinnace::nnapi::Handle<pinnace::nnapi::Execution> {};

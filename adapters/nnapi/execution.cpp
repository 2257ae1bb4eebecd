#include "execution.hpp"

#include <algorithm>
#include <utility>

namespace pinnace::nnapi {

Execution::Execution(std::shared_ptr<Compilation> compilation)
    : compilation_(std::move(compilation)),
      inputs_(compilation_->model().inputs().size()),
      outputs_(compilation_->model().outputs().size()) {
  compilation_->require_ready();
}

void Execution::require_preparing() const {
  require_state(state_ == State::preparing, "the execution has started");
}

Execution::Arguments& Execution::arguments(Direction direction) {
  return direction == Direction::input ? inputs_ : outputs_;
}

Execution::Argument Execution::start_argument(Direction direction, std::int32_t index,
                                              const ANeuralNetworksOperandType* type) const {
  require_preparing();
  Argument argument{compilation_->model().type_of(direction, index)};
  require_state(!(direction == Direction::input ? inputs_ : outputs_)[index],
                "the argument is set already");
  if (type != nullptr) {
    const OperandType given = OperandType::read(*type);
    argument.type.narrow(given);
    require(argument.type.dimensions == given.dimensions,
            "the type leaves out a dimension that the model gives");
  }
  return argument;
}

void Execution::check_length(Direction direction, const Argument& argument) const {
  require(std::in_range<std::uint32_t>(argument.bytes.size()), "an argument has 4 GiB or more");
  if (!argument.type.is_fully_specified()) {
    return require(direction == Direction::output, "the dimensions of an input must be given");
  }
  const std::size_t needed = argument.type.byte_size();
  const std::size_t length = argument.bytes.size();
  require(length == needed || (length > needed && allows_padding_), "the argument takes ", needed,
          " bytes, not ", length);
}

void Execution::set_buffer(Direction direction, std::int32_t index,
                           const ANeuralNetworksOperandType* type, std::byte* buffer,
                           std::size_t length) {
  const std::span bytes = array_at(buffer, length);
  const bool is_omitted = buffer == nullptr;
  Argument argument = start_argument(direction, index, is_omitted ? nullptr : type);
  argument.is_omitted = is_omitted;
  argument.bytes = bytes;
  if (!is_omitted) check_length(direction, argument);
  arguments(direction)[index] = std::move(argument);
}

void Execution::set_memory(Direction direction, std::int32_t index,
                           const ANeuralNetworksOperandType* type,
                           const std::shared_ptr<Memory>& memory, std::size_t offset,
                           std::size_t length) {
  Argument argument = start_argument(direction, index, type);
  argument.memory = memory;
  if (const DescribedMemory* described = argument.described()) {
    require(offset == 0 && length == 0, "described memory takes an offset and a length of 0");
    described->require_role(compilation_->role(direction, index));
    argument.type.narrow(described->type());
  } else {
    argument.bytes = std::get<MappedMemory>(*memory).range(offset, length, direction);
    check_length(direction, argument);
  }
  arguments(direction)[index] = std::move(argument);
}

void Execution::allow_padding(bool is_allowed) {
  require_preparing();
  const auto is_set = [](const std::optional<Argument>& argument) { return argument.has_value(); };
  require_state(std::ranges::none_of(inputs_, is_set) && std::ranges::none_of(outputs_, is_set),
                "an argument is set already");
  allows_padding_ = is_allowed;
}

void Execution::set_measured(bool is_measured) {
  compilation_->require_named_device();
  require_preparing();
  is_measured_ = is_measured;
}

void Execution::set_reusable(bool is_reusable) {
  require_preparing();
  is_reusable_ = is_reusable;
}

void Execution::set_timeout(std::uint64_t nanoseconds) {
  compilation_->require_named_device();
  require_preparing();
  timeout_ = nanoseconds;
}

void Execution::begin(const Request& request) {
  State state = state_;
  require_state(state == State::preparing || (state == State::completed && is_reusable_),
                "the execution is under way, or is not reusable");
  for (const auto& input : inputs_) require(input.has_value(), "an input is not set");
  for (const auto& output : outputs_) {
    require(output.has_value(), "an output is not set");
    require(request.mode != ExecutionMode::with_dependencies || output->is_omitted ||
                output->type.is_fully_specified(),
            "with dependencies, the dimensions of each output must be given");
  }
  if (request.timeout_after_dependencies != 0) compilation_->require_named_device();
  for (const auto& event : request.dependencies)
    require(!event->has_failed(), "a dependency has failed");
  require_state(state_.compare_exchange_strong(state, State::computing),
                "the execution is under way");
}

Result Execution::compute(const Request& request) noexcept {
  Report report = compilation_->report();
  report.mode = request.mode;
  report.result = guarded([&] {
    for (const auto& event : request.dependencies) {
      if (event->wait() != Result::no_error) fail(Result::op_failed, "a dependency has failed");
    }
    const Clock::time_point ready = request.dependencies.empty() ? request.start : Clock::now();
    run(std::min(deadline_after(request.start, timeout_),
                 deadline_after(ready, request.timeout_after_dependencies)));
    time_after_dependencies_ = nanoseconds_since(ready);
    total_time_ =
        request.dependencies.empty() ? time_after_dependencies_ : nanoseconds_since(request.start);
    report.driver_time = total_time_;
    report.hardware_time = running_time_;
  });
  const Result result{report.result};
  for (const auto& output : outputs_) {
    if (DescribedMemory* memory = output->described())
      memory->end_writing(result == Result::no_error);
  }
  result_ = result;
  report.total_time = nanoseconds_since(request.start);
  state_ = State::completed;
  guarded([&] { report_execution(report); });
  return result;
}

void Execution::abandon() noexcept {
  result_ = Result::op_failed;
  state_ = State::completed;
}

void Execution::run(Clock::time_point deadline) {
  check_deadline(deadline);
  std::vector<InputForm> forms(inputs_.size());
  std::vector<const std::byte*> inputs(inputs_.size());
  std::vector<Tensor> held;  // The same memory may be an output, and be given another tensor.
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i]->is_omitted) continue;
    OperandType type = inputs_[i]->type;
    inputs[i] = inputs_[i]->bytes.data();
    if (const DescribedMemory* memory = inputs_[i]->described()) {
      if (memory->contents() == nullptr) fail(Result::op_failed, "input ", i, " was never written");
      const Tensor& tensor = held.emplace_back(*memory->contents());
      type.narrow(Ints(tensor.shape().begin(), tensor.shape().end()));
      inputs[i] = tensor.bytes().data();
    }
    if (compilation_->model().is_parameter(i))
      forms[i].parameter.assign(inputs[i], inputs[i] + type.byte_size());
    forms[i].dimensions = std::move(type.dimensions);
  }
  const std::shared_ptr<Specialization> specialization = compilation_->specialize(forms, deadline);
  const std::vector<std::byte*> outputs = place_outputs(*specialization);
  const Clock::time_point start = Clock::now();
  specialization->run(inputs, outputs, deadline);
  running_time_ = nanoseconds_since(start);
}

/// Every shape is known before the run, so a client whose buffer is too small learns them all.
std::vector<std::byte*> Execution::place_outputs(const Specialization& specialization) {
  found_.clear();
  std::vector<std::byte*> outputs;
  for (const auto& argument : outputs_) {
    Output& output = found_.emplace_back();
    output.dimensions = specialization.output_dimensions(outputs.size());
    OperandType type = argument->type;
    type.narrow(output.dimensions);
    DescribedMemory* memory = argument->described();
    const std::span bytes =
        memory != nullptr ? memory->start_writing(output.dimensions) : argument->bytes;
    output.fits = argument->is_omitted || type.byte_size() <= bytes.size();
    outputs.push_back(bytes.data());
  }
  if (!std::ranges::all_of(found_, &Output::fits)) {
    fail(Result::output_insufficient_size, "the buffer of an output is too small");
  }
  return outputs;
}

const Execution::Output& Execution::output(std::int32_t index) const {
  require_state(state_ == State::completed, "the execution has not completed");
  require_state(result_ == Result::no_error || result_ == Result::output_insufficient_size,
                "the execution has failed");
  require(0 <= index && index < std::ssize(found_), "there is no output ", index);
  return found_[index];
}

std::uint64_t Execution::duration(std::int32_t code) const {
  enum : std::int32_t { on_hardware, in_driver, fenced_on_hardware, fenced_in_driver };
  require(on_hardware <= code && code <= fenced_in_driver, code, " is no kind of duration");
  require_state(state_ == State::completed, "the execution has not completed");
  require_state(is_measured_, "the execution was not measured");
  require_state(result_ == Result::no_error, "the execution has failed");
  if (code == in_driver) return total_time_;
  return code == fenced_in_driver ? time_after_dependencies_ : running_time_;
}

}  // namespace pinnace::nnapi

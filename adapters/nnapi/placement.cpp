#include "placement.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "device.hpp"
#include "operations/layer.hpp"
#include "options.hpp"
#include "pinnace/error.hpp"

namespace pinnace::nnapi {
namespace {

constexpr const char* kReference = "reference";

/// By the name of each supported operation, its backend.
using Answers = std::map<std::string, std::string>;

/// The result of `work`, or nothing if the model or a backend rules it out.
template <class Work>
auto unless_refused(const std::string& subject, const Work& work)
    -> std::optional<decltype(work())> {
  try {
    return work();
  } catch (const Failure& failure) {
    if (failure.result() != Result::bad_data) throw;
    log_line(text(subject, ": ", failure.what()));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory) throw;
    log_line(text(subject, ": ", error.what()));
  }
  return std::nullopt;
}

std::optional<Program> compile_on(const std::string& backend, const std::string& subject,
                                  const Model& model, CompileOptions options) {
  options.backends = {backend};
  std::erase_if(options.backend_options, [&](const auto& own) { return own.first != backend; });
  return unless_refused(text(subject, " is not for ", backend),
                        [&] { return compile(model, options); });
}

/// Whether it can be lowered only once an execution gives a shape or a parameter.
bool awaits_execution(const Operation& operation, const std::vector<Operand>& operands) {
  const auto is_from = [&](Operand::Source source) {
    return [&operands, source](std::uint32_t id) { return operands[id].source == source; };
  };
  const auto lacks_shape = [&](std::uint32_t id) {
    return operands[id].source != Operand::Source::omitted &&
           !operands[id].type.is_fully_specified();
  };
  if (operation.kind == nullptr ||
      std::ranges::any_of(operation.parameters, is_from(Operand::Source::operation))) {
    return false;
  }
  return std::ranges::any_of(operation.parameters, is_from(Operand::Source::input)) ||
         std::ranges::any_of(operation.inputs, lacks_shape);
}

/// The first backend that runs the whole of an operation. It notes the shapes of the outputs.
std::optional<std::string> ask_backends(const Operation& operation, std::vector<Operand>& operands,
                                        const CompileOptions& options) {
  if (awaits_execution(operation, operands)) {
    // No other can answer for shapes that it has not seen. All are asked again at execution.
    if (std::ranges::count(options.backends, kReference) != 0) return kReference;
    log_line(text(operation.name, " has open shapes or parameters, and 'reference' is not listed"));
    return std::nullopt;
  }
  const std::optional<Lowered> alone =
      unless_refused(text(operation.name, " is not supported"),
                     [&] { return lower({&operation, 1}, operation.outputs, operands); });
  if (!alone) return std::nullopt;
  for (const std::string& backend : options.backends) {
    if (compile_on(backend, operation.name, alone->model, options)) return backend;
  }
  return std::nullopt;
}

Answers ask_for_each(const ClientModel& model, std::vector<Operand> operands,
                     const CompileOptions& options, Clock::time_point deadline) {
  Answers answers;
  for (const Operation& operation : model.operations()) {
    check_deadline(deadline);
    if (auto backend = ask_backends(operation, operands, options)) {
      log_line(text(operation.name, " is supported by ", *backend));
      answers.emplace(operation.name, std::move(*backend));
    }
  }
  return answers;
}

/// Usually one backend takes all, and a single question then settles it.
std::optional<Program> compile_on_first(const Model& model, const CompileOptions& options) {
  return compile_on(options.backends.front(), "the whole model", model, options);
}

bool follows(const Program& program, const Answers& answers) {
  return std::ranges::all_of(program.placement(), [&](const NodePlacement& node) {
    return node.backend == "runtime" || std::ranges::all_of(answers, [&](const auto& answer) {
             return node.backend == answer.second ||
                    node.name.find(answer.first) == std::string::npos;
           });
  });
}

/// Nothing if a fusion or a backend's second thoughts would move an operation.
std::optional<Program> compile_as_answered(const Model& model, const Answers& answers,
                                           CompileOptions options) {
  options.backend_hints = answers;
  const auto program = unless_refused("the whole model", [&] { return compile(model, options); });
  return program && follows(*program, answers) ? program : std::nullopt;
}

/// What `run` writes for the client or for a later operation.
OperandIds results_of(std::span<const Operation> run, const ClientModel& model) {
  std::set<std::uint32_t> wanted(model.outputs().begin(), model.outputs().end());
  const Operation* const end = model.operations().data() + model.operations().size();
  for (const Operation& later : std::span(run.data() + run.size(), end)) {
    wanted.insert(later.inputs.begin(), later.inputs.end());
  }
  OperandIds results;
  for (const Operation& operation : run) {
    std::ranges::copy_if(operation.outputs, std::back_inserter(results),
                         [&](std::uint32_t id) { return wanted.contains(id); });
  }
  return results;
}

/// Gives each run of operations to its backend alone, which leaves them nowhere else to go. A run
/// that is refused is halved, down to the single operations that the backend has answered for.
std::vector<Part> compile_apart(const ClientModel& model, std::vector<Operand>& operands,
                                const Answers& answers, const CompileOptions& options,
                                Clock::time_point deadline) {
  std::vector<Part> parts;
  for (std::span<const Operation> rest = model.operations(); !rest.empty();) {
    const std::string& backend = answers.at(rest.front().name);
    const auto is_anothers = [&](const Operation& one) { return answers.at(one.name) != backend; };
    std::span<const Operation> run(rest.begin(), std::ranges::find_if(rest, is_anothers));
    for (OperandIds results; !(results = results_of(run, model)).empty();) {
      check_deadline(deadline);
      const Lowered lowered = lower(run, results, operands);
      const std::string subject = text("the run of ", run.size(), " from ", run.front().name);
      if (const auto program = compile_on(backend, subject, lowered.model, options)) {
        parts.push_back({*program, lowered.inputs, results});
        break;
      }
      require(run.size() > 1, backend, " no longer takes ", run.front().name);
      run = run.first(run.size() / 2);
    }
    rest = rest.subspan(run.size());
  }
  return parts;
}

void log_placement(const Program& program) {
  for (const NodePlacement& node : program.placement()) {
    log_line(text(node.name, " runs on ", node.backend, " as ", node.op));
  }
  for (const std::string& notice : program.notices()) log_line(notice);
}

}  // namespace

CompileOptions options_for(const ClientModel& model) {
  CompileOptions options = the_device().options;
  // It may mean bfloat16, which is coarser than NNAPI allows, so the user must agree as well.
  options.reduced_precision = model.is_relaxed() && environment_options().allows_reduced_precision;
  return options;
}

std::vector<bool> find_support(const ClientModel& model, const CompileOptions& options,
                               Clock::time_point deadline) {
  std::vector<bool> is_supported(model.operations().size(), true);
  const std::optional<Lowered> whole = unless_refused("the whole model", [&] {
    std::vector<Operand> operands = model.operands();
    return lower(model.operations(), model.outputs(), operands);
  });
  if (whole && compile_on_first(whole->model, options)) {
    log_line(text("the whole model is supported by ", options.backends.front()));
    return is_supported;
  }
  const Answers answers = ask_for_each(model, model.operands(), options, deadline);
  for (const Operation& operation : model.operations()) {
    is_supported[operation.position] = answers.contains(operation.name);
  }
  return is_supported;
}

std::vector<Part> compile_placed(const ClientModel& model, const std::vector<Operand>& operands,
                                 const CompileOptions& options, Clock::time_point deadline) {
  std::vector<Operand> inferred = operands;
  const Lowered whole = lower(model.operations(), model.outputs(), inferred);
  check_deadline(deadline);
  std::vector<Part> parts;
  std::optional<Program> program = compile_on_first(whole.model, options);
  if (!program) {
    const Answers answers = ask_for_each(model, operands, options, deadline);
    require(answers.size() == model.operations().size(), "an operation is not supported");
    program = compile_as_answered(whole.model, answers, options);
    if (!program) parts = compile_apart(model, inferred, answers, options, deadline);
  }
  if (program) parts.push_back({*program, whole.inputs, model.outputs()});
  for (const Part& part : parts) log_placement(part.program);
  return parts;
}

}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

int ANeuralNetworksModel_getSupportedOperationsForDevices(
    const ANeuralNetworksModel* model, const ANeuralNetworksDevice* const* devices,
    std::uint32_t device_count, bool* is_supported) {
  return guarded([&] {
    const ClientModel& asked = *object_of(model);
    const std::span answers = array_at(&not_null(is_supported), asked.operations().size());
    check_devices(devices, device_count);
    asked.require_finished();
    std::ranges::copy(find_support(asked, options_for(asked), kNoDeadline), answers.begin());
    for (const std::size_t position : environment_options().refused_operations) {
      if (position < answers.size()) answers[position] = false;
    }
  });
}

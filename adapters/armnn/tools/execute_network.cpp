#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <future>
#include <iostream>
#include <system_error>

#include "armnn/Logging.hpp"
#include "armnn/Utils.hpp"
#include "execute_flags.hpp"
#include "loaded_network.hpp"
#include "named_ports.hpp"
#include "tensor_files.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {
namespace {

using InputSets = std::vector<std::vector<Tensor>>;

void serialize(const ExecuteFlags& flags) {
  const auto path = std::filesystem::path(flags.model).replace_extension("armnn");
  if (std::filesystem::exists(path)) cli::fail("{} exists, and is left as it is", path.native());
  with_shapes(Model::load(flags.model), flags.input_names, flags.input_shapes).save(path);
  ARMNN_LOG(info) << "The network has been serialized to: " << cli::printable(path.native());
}

void print_ports(std::string_view kind, const std::vector<Port>& ports) {
  std::cout << kind << " in order:\n";
  for (const auto& [name, id, info] : ports) {
    std::cout << cli::printable(name) << ", " << info.GetShape() << ", "
              << armnn::GetDataTypeName(info.GetDataType());
    if (info.IsQuantized()) std::cout << " Quantization Offset: " << info.GetQuantizationOffset();
    if (info.HasMultipleQuantizationScales()) {
      std::cout << " Quantization scales: ";
      for (const float scale : info.GetQuantizationScales()) std::cout << scale << ", ";
    } else if (info.IsQuantized()) {
      std::cout << " Quantization scale: " << info.GetQuantizationScale();
    }
    std::cout << '\n';
  }
}

void check_sets(std::string_view flag, const std::vector<std::string>& files,
                const std::vector<Port>& ports, std::string_view kind) {
  if (files.empty() || (!ports.empty() && files.size() % ports.size() == 0)) return;
  cli::fail("{} gives {} for {}", flag, cli::counted(files.size(), "file"),
            cli::counted(ports.size(), kind));
}

InputSets read_input_sets(const std::vector<Port>& ports, const ExecuteFlags& flags) {
  check_sets("--input-tensor-data", flags.input_files, ports, "input");
  if (flags.input_files.empty()) {
    cli::report("warning", "without --input-tensor-data, the inputs are zeros");
    InputSets zeros(1);
    for (const Port& port : ports) zeros[0].emplace_back(port.type().dtype, port.type().shape);
    return zeros;
  }
  InputSets sets(flags.input_files.size() / ports.size());
  for (std::size_t i = 0; i < flags.input_files.size(); ++i) {
    sets[i / ports.size()].push_back(
        read_input(flags.input_files[i], ports[i % ports.size()], flags.quantizes_inputs));
  }
  return sets;
}

void print_difference(const Tensor& ours, const Tensor& theirs) {
  const std::size_t size = ours.bytes().size();
  double squares = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const int difference = to_integer<int>(ours.bytes()[i]) - to_integer<int>(theirs.bytes()[i]);
    squares += difference * difference;
  }
  std::cout << "Byte level root mean square error: "
            << std::sqrt(squares / static_cast<double>(std::max<std::size_t>(size, 1))) << '\n';
}

/// Only the options that decide whether a model loads, so that what they give is a fair reference.
armnn::OptimizerOptionsOpaque shape_rules_of(const armnn::OptimizerOptionsOpaque& options) {
  armnn::OptimizerOptionsOpaque rules;
  rules.SetShapeInferenceMethod(options.GetShapeInferenceMethod());
  rules.SetAllowExpandedDims(options.GetAllowExpandedDims());
  return rules;
}

/// Runs a network for each iteration, and shows what it gives.
class Execution {
 public:
  Execution(armnn::IRuntime& runtime, const ExecuteFlags& flags)
      : runtime_(runtime),
        flags_(flags),
        network_(runtime, flags),
        input_sets_(read_input_sets(network_.inputs(), flags)) {
    check_sets("--write-outputs-to-file", flags.output_files, network_.outputs(), "output");
    check_sets("--compare-output", flags.comparison_files, network_.outputs(), "output");
  }

  void run() {
    std::cout << "===== Network Info =====\n";
    print_ports("Inputs", network_.inputs());
    print_ports("Outputs", network_.outputs());
    std::cout << '\n';

    const std::vector<Tensor> last = flags_.pool_threads == 0 ? run_in_turn() : run_in_pool();
    if (flags_.optimizer.m_ProfilingEnabled) runtime_.GetProfiler(network_.id())->Print(std::cout);
    if (!flags_.comparison_backends.empty()) compare_with_backends(last);
    if (slow_runs_ != 0) {
      cli::fail("{} of {} took longer than the threshold time", slow_runs_,
                cli::counted(flags_.iterations, "inference"));
    }
  }

 private:
  const std::vector<Tensor>& inputs_of(std::size_t iteration) const {
    return input_sets_[iteration % input_sets_.size()];
  }

  const std::string& file_of(const std::vector<std::string>& files, std::size_t iteration,
                             std::size_t output) const {
    return files[(iteration * network_.outputs().size() + output) % files.size()];
  }

  /// These two return the outputs of the last iteration.
  std::vector<Tensor> run_in_turn() {
    Inference inference;
    for (std::size_t i = 0; i < flags_.iterations; ++i) {
      inference = network_.run(inputs_of(i));
      show(inference, i);
    }
    return inference.outputs;
  }

  std::vector<Tensor> run_in_pool() {
    std::vector<Inference> inferences(flags_.iterations);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      const auto memory = runtime_.CreateWorkingMemHandle(network_.id());
      for (std::size_t i = next++; i < inferences.size(); i = next++) {
        inferences[i] = network_.run(inputs_of(i), memory.get());
      }
    };
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::future<void>> threads(std::min(flags_.pool_threads, flags_.iterations));
    try {
      for (auto& thread : threads) thread = std::async(std::launch::async, work);
    } catch (const std::system_error& error) {
      next = inferences.size();  // With fewer threads, the times would mislead.
      cli::fail("cannot start {}: {}", cli::counted(threads.size(), "thread"), error.what());
    }
    for (auto& thread : threads) thread.get();
    const Milliseconds overall = std::chrono::steady_clock::now() - start;

    for (std::size_t i = 0; i < inferences.size(); ++i) show(inferences[i], i);
    ARMNN_LOG(info) << fmt::format("Overall Inference time: {:.2f} ms\n", overall.count());
    return inferences.back().outputs;
  }

  void show(const Inference& inference, std::size_t iteration) {
    // Arm NN's runtime prints the first time, and its tool the second. Scripts read either.
    const double time = inference.time.count();
    ARMNN_LOG(info) << fmt::format("Execution time: {:.2f} ms.", time);
    for (std::size_t i = 0; i < inference.outputs.size(); ++i) {
      show_output(inference.outputs[i], i, iteration);
    }
    ARMNN_LOG(info) << fmt::format("Inference time: {:.2f} ms\n", time);
    if (flags_.threshold_ms == 0) return;
    ARMNN_LOG(info) << fmt::format("Threshold time: {:.2f} ms", flags_.threshold_ms);
    ARMNN_LOG(info) << fmt::format("Threshold time - Inference time: {:.2f} ms\n",
                                   flags_.threshold_ms - time);
    if (time > flags_.threshold_ms) ++slow_runs_;
  }

  void show_output(const Tensor& stored, std::size_t index, std::size_t iteration) const {
    const Port& port = network_.outputs()[index];
    const Tensor output = flags_.dequantizes_outputs ? dequantized(stored, port) : stored;
    // This comes first, since the same file may be about to be written.
    if (!flags_.comparison_files.empty()) {
      const std::string& path = file_of(flags_.comparison_files, iteration, index);
      print_difference(output, read_output(path, output, port));
    }
    if (!flags_.output_files.empty()) {
      const std::string& path = file_of(flags_.output_files, iteration, index);
      ARMNN_LOG(info) << cli::printable(
          fmt::format("Writing output: {} bindingId: '{}' of iteration: {} to file: '{}'",
                      port.name, port.id, iteration + 1, path));
      write_output(path, output, port, flags_.acts_as_tflite);
    }
    if (!flags_.is_quiet) std::cout << output_line(output, port);
  }

  /// Earlier iterations run too, since the last one may depend on the state that they leave.
  void compare_with_backends(const std::vector<Tensor>& last) const {
    const ExecuteFlags plain{.model = flags_.model,
                             .backends = flags_.comparison_backends,
                             .input_names = flags_.input_names,
                             .output_names = flags_.output_names,
                             .input_shapes = flags_.input_shapes,
                             .acts_as_tflite = flags_.acts_as_tflite,
                             .optimizer = shape_rules_of(flags_.optimizer)};
    const LoadedNetwork other(runtime_, plain);
    Inference inference;
    for (std::size_t i = 0; i < flags_.iterations; ++i) inference = other.run(inputs_of(i));
    for (std::size_t i = 0; i < last.size(); ++i) print_difference(last[i], inference.outputs[i]);
  }

  armnn::IRuntime& runtime_;
  const ExecuteFlags& flags_;
  LoadedNetwork network_;
  InputSets input_sets_;
  std::size_t slow_runs_ = 0;
};

}  // namespace

void execute_network(CommandLine line) {
  const std::optional<ExecuteFlags> flags = parse_execute_flags(line);
  if (!flags) return;
  if (flags->only_serializes) return serialize(*flags);

  const auto start = std::chrono::steady_clock::now();
  const armnn::IRuntimePtr runtime = armnn::IRuntime::Create(flags->runtime);
  const Milliseconds time = std::chrono::steady_clock::now() - start;
  ARMNN_LOG(info) << "ArmNN v" << armnn::GetVersion();
  ARMNN_LOG(info) << fmt::format("Initialization time: {:.2f} ms.", time.count());
  Execution(*runtime, *flags).run();
}

}  // namespace pinnace::armnn_tools

#include "execute_flags.hpp"

#include <algorithm>

#include "command_line.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {
namespace {

constexpr int kMostIterations = 100'000'000;
constexpr int kMostPoolThreads = 1024;

std::string available_backends() {
  const armnn::IRuntimePtr runtime = armnn::IRuntime::Create({});
  const armnn::BackendIdSet& ids = runtime->GetDeviceSpec().GetSupportedBackends();
  std::vector<std::string> names(ids.begin(), ids.end());
  std::ranges::sort(names);
  return fmt::format("Backends: [ {} ]", cli::join(names));
}

CLI::Option* add_backends(CLI::App& app, const std::string& flag,
                          std::vector<armnn::BackendId>& ids, const std::string& description) {
  const auto take = [&ids](const std::vector<std::string>& names) { ids = backend_ids(names); };
  return app.add_option_function<std::vector<std::string>>(flag, take, description)
      ->delimiter(',')
      ->type_name("A,B");
}

/// Adds flags that become options of the backends.
struct BackendFlags {
  /// The option `name` goes to those of `backends` that are in use, and only if `flag` is given.
  template <class Value>
  CLI::Option* add(const std::string& flag, const std::vector<std::string>& backends,
                   const std::string& name, const std::string& description) const {
    const auto take = [*this, flag, backends, name](const Value& value) {
      const std::size_t before = options.size();
      for (const std::string& backend : backends) {
        if (std::ranges::count(in_use, armnn::BackendId(backend)) == 0) continue;
        options.push_back({backend, {{name, value}}});
      }
      if (options.size() != before) return;
      cli::report("warning",
                  fmt::format("{} has no effect without {}", flag, cli::join(backends, " or ")));
    };
    if constexpr (std::is_same_v<Value, bool>) {
      return app.add_flag_callback(flag, [take] { take(true); }, description);
    } else {
      return app.add_option_function<Value>(flag, take, description);
    }
  }

  CLI::App& app;
  const std::vector<armnn::BackendId>& in_use;  ///< Set first, since its flag is added first.
  std::vector<armnn::BackendOptions>& options;
};

void add_tensor_flags(CLI::App& app, ExecuteFlags& flags) {
  add_list(app, "-i,--input-name", flags.input_names, "The order of the inputs");
  add_list(app, "-o,--output-name", flags.output_names, "The outputs to show, in order");
  app.add_option("-s,--input-tensor-shape", flags.input_shapes, "A shape for each input")
      ->delimiter(':')
      ->type_name("D,D:D,D");
  add_list(app, "-d,--input-tensor-data", flags.input_files,
           "A file for each input, or several such sets (default: zeros)");
  add_list(app, "-w,--write-outputs-to-file", flags.output_files,
           "A file for each output, or several such sets");
  app.add_flag("-q,--quantize-input", flags.quantizes_inputs, "The files hold real numbers");
  app.add_flag("-l,--dequantize-output", flags.dequantizes_outputs, "Show real numbers");
  app.add_flag("-N,--do-not-print-output", flags.is_quiet, "Print no output's values");
  add_list(app, "-C,--compare-output", flags.comparison_files,
           "Compare the outputs with these files of an earlier -w");
  add_backends(app, "-B,--compare-output-with-backend", flags.comparison_backends,
               "Compare the outputs with those of these backends");
}

void add_running_flags(CLI::App& app, ExecuteFlags& flags) {
  app.add_option("-b,--dynamic-backends-path", flags.runtime.m_DynamicBackendsPath,
                 "Look for backends in this folder");
  app.add_option("-I,--iterations", flags.iterations, "How many times to run (default: 1)")
      ->check(CLI::Range(1, kMostIterations));
  app.add_option("-P,--thread-pool-size", flags.pool_threads, "Run the iterations on these threads")
      ->check(CLI::Range(0, kMostPoolThreads));
  app.add_option("-r,--threshold-time", flags.threshold_ms, "Fail if a run takes more milliseconds")
      ->check(CLI::NonNegativeNumber);
  app.add_flag("--import-inputs-if-aligned", flags.imports, "Import the inputs and the outputs");
  app.add_flag("-v,--visualize-optimized-model", flags.draws, "Write a .dot file beside the model");
  app.add_flag("--serialize-to-armnn", flags.only_serializes,
               "Write an .armnn file beside the model, and run nothing");
}

void add_optimizer_flags(CLI::App& app, ExecuteFlags& flags) {
  armnn::OptimizerOptions& optimizer = flags.optimizer;
  app.add_flag("-p,--print-intermediate-layers", optimizer.m_Debug, "Print every tensor");
  app.add_flag("-F,--print-intermediate-layers-to-file", optimizer.m_DebugToFile,
               "Write every tensor to a file");
  app.add_flag("--fp16-turbo-mode", optimizer.m_ReduceFp32ToFp16, "Let float32 run in 16 bits");
  app.add_flag("--allow-expanded-dims", optimizer.m_AllowExpandedDims,
               "Ignore dimensions of 1 in checking shapes");
  app.add_flag_callback(
      "--infer-output-shape",
      [&] { optimizer.m_shapeInferenceMethod = armnn::ShapeInferenceMethod::InferAndValidate; },
      "Work out the shapes that the model leaves out");
}

void add_backend_flags(CLI::App& app, ExecuteFlags& flags) {
  const BackendFlags model{app, flags.backends, flags.optimizer.m_ModelOptions};
  model.add<bool>("--enable-fast-math", {"CpuAcc", "GpuAcc"}, "FastMathEnabled",
                  "Allow faster and less exact methods");
  model
      .add<unsigned>("--number-of-threads", {"CpuAcc"}, "NumberOfThreads",
                     "The most threads for a run on CpuAcc")
      ->check(CLI::Range(0, 64));
  model.add<bool>("--save-cached-network", {"GpuAcc"}, "SaveCachedNetwork",
                  "Save what GpuAcc compiles");
  model.add<std::string>("--cached-network-filepath", {"GpuAcc"}, "CachedNetworkFilePath",
                         "Where that is kept");

  const BackendFlags runtime{app, flags.backends, flags.runtime.m_BackendOptions};
  CLI::Option* file = runtime.add<std::string>("--tuning-path", {"GpuAcc"}, "TuningFile",
                                               "Where GpuAcc's tuning is kept");
  runtime
      .add<int>("--tuning-level", {"GpuAcc"}, "TuningLevel", "How hard GpuAcc tunes its kernels")
      ->check(CLI::Range(0, 3))
      ->needs(file);
}

void add_profiling_flags(CLI::App& app, ExecuteFlags& flags) {
  CLI::Option* events = app.add_flag("-e,--event-based-profiling",
                                     flags.optimizer.m_ProfilingEnabled, "Print a profile as JSON");
  using enum armnn::ProfilingDetailsMethod;
  app.add_flag_callback(
         "--output-network-details", [&] { flags.details = DetailsWithEvents; },
         "Add each layer's details to it")
      ->needs(events);
  app.add_flag_callback(
         "--output-network-details-only", [&] { flags.details = DetailsOnly; },
         "Print those details alone")
      ->needs(events);

  auto& external = flags.runtime.m_ProfilingOptions;
  CLI::Option* enabled = app.add_flag("-a,--enable-external-profiling", external.m_EnableProfiling,
                                      "Turn on the runtime's profiling");
  app.add_flag("--timeline-profiling", external.m_TimelineEnabled, "Record a timeline")
      ->needs(enabled);
  app.add_flag("-g,--file-only-external-profiling", external.m_FileOnly, "Record only to a file");
  app.add_option("-j,--outgoing-capture-file", external.m_OutgoingCaptureFile, "That file");
  app.add_option("-u,--counter-capture-period", external.m_CapturePeriod,
                 "The microseconds between samples of the counters");
}

void add_idle_flags(CLI::App& app) {
  add_idle_flag(app, "-f,--model-format", Takes::value, "the file's content tells its format");
  add_idle_flag(app, "-y,--input-type", Takes::value, "the model gives the types");
  add_idle_flag(app, "-z,--output-type", Takes::value, "the model gives the types");
  add_idle_flag(app, "-R,--reuse-buffers", Takes::nothing, "each input is read only once anyway");
  add_idle_flag(app, "--parse-unsupported", Takes::nothing, "an unknown operator is an error");
  add_idle_flag(app, "--bf16-turbo-mode", Takes::nothing, "see --fp16-turbo-mode");
  add_idle_flag(app, "--MLGOTuningFilePath", Takes::value, "its rules are for Arm's kernels");
  add_idle_flag(app, "-k,--incoming-capture-file", Takes::value, "no profiler sends packets");
  add_idle_flag(app, "--file-format", Takes::value, "a capture has one format");
}

/// The flags that only stand for others.
struct Aliases {
  std::string executor = "parser";
  bool uses_delegate = false;
  bool compares_with_tflite = false;
  bool is_concurrent = false;
  std::size_t simultaneous_iterations = 1;
  std::size_t subgraph = 0;
};

void add_aliases(CLI::App& app, Aliases& aliases) {
  app.add_option("-T,--tflite-executor", aliases.executor,
                 "Whose files and order of outputs to use")
      ->check(CLI::IsMember({"parser", "delegate", "opaquedelegate", "tflite"}));
  app.add_flag("-D,--armnn-tflite-delegate", aliases.uses_delegate, "As -T delegate");
  app.add_flag("-A,--compare-with-tflite", aliases.compares_with_tflite, "As -B CpuRef");
  app.add_flag("-n,--concurrent", aliases.is_concurrent, "As -P 1");
  app.add_option("--simultaneous-iterations", aliases.simultaneous_iterations, "As -I N -P N")
      ->check(CLI::Range(1, kMostPoolThreads));
  app.add_option("-x,--subgraph-number", aliases.subgraph, "It must be 0");
}

void apply(const Aliases& aliases, ExecuteFlags& flags) {
  if (aliases.subgraph != 0) {
    cli::fail("--subgraph-number must be 0; 'pinnace run --signature' runs another entry point");
  }
  const auto stand_in = [](std::string_view flag, std::vector<armnn::BackendId>& backends) {
    cli::report("warning", fmt::format("{}: there is no TFLite interpreter here, so CpuRef runs in "
                                       "its place",
                                       flag));
    backends = {armnn::Compute::CpuRef};
  };
  if (aliases.executor == "tflite") stand_in("--tflite-executor", flags.backends);
  if (aliases.compares_with_tflite) stand_in("--compare-with-tflite", flags.comparison_backends);
  flags.acts_as_tflite = aliases.executor != "parser" || aliases.uses_delegate;

  if (aliases.simultaneous_iterations > 1) flags.iterations = aliases.simultaneous_iterations;
  if (flags.pool_threads == 0 && (aliases.is_concurrent || aliases.simultaneous_iterations > 1)) {
    flags.pool_threads = aliases.simultaneous_iterations;
  }
}

}  // namespace

std::optional<ExecuteFlags> parse_execute_flags(CommandLine line) {
  ExecuteFlags flags;
  Aliases aliases;
  CLI::App app("Runs a model and prints its outputs, with Pinnace.", "ExecuteNetwork");
  app.footer(available_backends);
  app.add_option("-m,--model-path", flags.model, "An .armnn, .tflite, .onnx or .pinnace file")
      ->required();
  add_backends(app, "-c,--compute", flags.backends, "Backends to try for each layer, in order")
      ->required();
  add_tensor_flags(app, flags);
  add_running_flags(app, flags);
  add_optimizer_flags(app, flags);
  add_backend_flags(app, flags);
  add_profiling_flags(app, flags);
  add_aliases(app, aliases);
  add_idle_flags(app);
  if (!parse(app, line)) return std::nullopt;
  apply(aliases, flags);
  for (const char* flag :
       {"--file-only-external-profiling", "--outgoing-capture-file", "--counter-capture-period"}) {
    if (app.count(flag) == 0 || flags.runtime.m_ProfilingOptions.m_EnableProfiling) continue;
    cli::report("warning",
                fmt::format("{} has no effect without --enable-external-profiling", flag));
  }
  return flags;
}

}  // namespace pinnace::armnn_tools

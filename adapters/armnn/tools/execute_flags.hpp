#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "armnn/OptimizerOptions.hpp"
#include "tools.hpp"

namespace pinnace::armnn_tools {

/// ExecuteNetwork's command line, parsed.
struct ExecuteFlags {
  std::string model;
  std::vector<armnn::BackendId> backends;
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
  std::vector<std::string> input_shapes;  ///< Each is D,D,...

  /// Each list holds sets of files, which the iterations take in turn.
  std::vector<std::string> input_files;
  std::vector<std::string> output_files;
  std::vector<std::string> comparison_files;
  std::vector<armnn::BackendId> comparison_backends;

  std::size_t iterations = 1;
  std::size_t pool_threads = 0;
  double threshold_ms = 0;  ///< 0 is none.

  bool quantizes_inputs = false;
  bool dequantizes_outputs = false;
  bool is_quiet = false;
  bool draws = false;
  bool only_serializes = false;
  bool imports = false;

  /// Whether outputs are ordered and written as Arm NN's TFLite executors do, and not its parser.
  bool acts_as_tflite = false;

  armnn::IRuntime::CreationOptions runtime;
  armnn::OptimizerOptionsOpaque optimizer;
  armnn::ProfilingDetailsMethod details = armnn::ProfilingDetailsMethod::Undefined;
};

/// Nothing if the help was all that was asked for.
std::optional<ExecuteFlags> parse_execute_flags(CommandLine line);

}  // namespace pinnace::armnn_tools

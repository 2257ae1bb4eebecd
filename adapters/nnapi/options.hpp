// The options in ARMNN_SL_OPTIONS and PINNACE_NNAPI_OPTIONS.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "pinnace/program.hpp"

namespace pinnace::nnapi {

struct Options {
  CompileOptions compile{.backends = {"cpu", "reference"}, .strict = true};
  std::vector<std::filesystem::path> plugin_folders;
  std::vector<std::size_t> refused_operations;  ///< By their positions in any model.
  bool allows_reduced_precision = false;
  bool is_verbose = false;
  bool stands_in_for_armnn = false;
  std::string error;  ///< Why the options cannot be read, if they cannot.
};

/// Read once, on the first call.
const Options& environment_options();

}  // namespace pinnace::nnapi

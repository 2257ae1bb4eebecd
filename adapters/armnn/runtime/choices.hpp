#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "armnn/BackendOptions.hpp"
#include "network/network.hpp"
#include "pinnace/program.hpp"
#include "runtime/notices.hpp"

namespace armnn::adapter {

/// What the BackendOptions of a runtime, and then those of a network, add up to.
struct Choices {
  ShapeRules shape_rules;

  // Of CpuAcc.
  bool fast_math = false;
  bool reuses_memory = true;
  unsigned threads = 0;

  // Of GpuAcc.
  unsigned tuning_level = 0;
  std::filesystem::path tuning_file;
  bool saves_network = false;
  std::filesystem::path network_file;

  /// Those that Pinnace's backends and plugins name themselves, by Pinnace's name for the backend.
  std::map<std::string, std::map<std::string, std::string>> own;

  /// Throws if the backend or an option is unknown, or a value is wrong.
  void take(const BackendOptions& group, const pinnace::BackendRegistry& registry,
            const Notices& notices);

  /// Tells the backends that `options` lists.
  void apply_to(pinnace::CompileOptions& options) const;
};

}  // namespace armnn::adapter

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "data_set.hpp"
#include "photo_input.hpp"
#include "pinnace/program.hpp"

namespace pinnace::cli {

struct Arguments;

/// Does the work and returns what goes to standard output.
using Command = std::string (*)(const Arguments&);

/// The command line, parsed. docs/cli.md describes each flag.
struct Arguments {
  Command command = nullptr;  ///< Null if `help` is all that was asked for.
  std::string help;

  std::string model;
  Limits limits;
  std::optional<std::string> signature;
  std::vector<std::string> input_shapes;  ///< Each is [NAME=]D,D,...
  CompileOptions compile;                 ///< It has a registry if the command takes backends.
  std::vector<std::string> plugin_dirs;
  bool json = false;
  bool dot = false;

  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE.
  Preprocessing preprocessing;

  std::optional<std::string> output_dir;
  std::optional<std::string> labels;
  std::size_t top = 0;  ///< 0 if the flag is not given.

  std::size_t runs = 50;
  std::optional<std::string> html;

  std::optional<std::string> trace;
  std::vector<std::string> counters;  ///< Each is an id or a category.
  std::size_t period_us = 10'000;

  DataSource data;  ///< What `accuracy` scores.
  std::optional<std::string> scores_output;
  std::optional<std::int64_t> label_offset;

  std::string converted;  ///< The file that `convert` writes.

  std::string backend;                 ///< The one that `conform` tests.
  std::vector<std::string> operators;  ///< Those that it tests, or none for all.
  std::size_t cases = 8;
  std::size_t seed = 0;
};

/// A command line that makes no sense whatever the files hold.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends a command with status 1, after its `output` has been printed.
struct FailedWithOutput : std::runtime_error {
  FailedWithOutput(const std::string& message, std::string text)
      : runtime_error(message), output(std::move(text)) {}

  std::string output;
};

Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace pinnace::cli

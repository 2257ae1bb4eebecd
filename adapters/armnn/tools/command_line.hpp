#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <string>
#include <vector>

#include "armnn/BackendId.hpp"
#include "tools.hpp"

namespace pinnace::armnn_tools {

/// Returns false if it has printed the help, which no words at all ask for too.
bool parse(CLI::App& app, CommandLine line);

/// A flag whose items are separated by commas or spaces, or given by repeating it.
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& items,
                      const std::string& description);

/// Accepts a flag that has no effect here, with a notice that gives `reason`.
enum class Takes { nothing, value };
void add_idle_flag(CLI::App& app, const std::string& flag, Takes takes, const std::string& reason);

/// In their order, less any that is repeated.
std::vector<armnn::BackendId> backend_ids(const std::vector<std::string>& names);

}  // namespace pinnace::armnn_tools

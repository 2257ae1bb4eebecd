#pragma once

#include <string>

#include "arguments.hpp"

namespace pinnace::cli {

std::string run_model(const Arguments& arguments);
std::string bench_model(const Arguments& arguments);
std::string profile_model(const Arguments& arguments);
std::string inspect_model(const Arguments& arguments);
std::string compare_model(const Arguments& arguments);
std::string measure_accuracy(const Arguments& arguments);
std::string precompile_model(const Arguments& arguments);
std::string convert_model(const Arguments& arguments);
std::string list_backends(const Arguments& arguments);
std::string list_counters(const Arguments& arguments);
std::string conform_backend(const Arguments& arguments);

}  // namespace pinnace::cli

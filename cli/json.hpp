#pragma once

// Every JSON document that the command prints. Scripts rely on these keys.

#include <string>
#include <vector>

#include "accuracy.hpp"
#include "bench.hpp"
#include "compare/comparison.hpp"
#include "pinnace/profiling.hpp"
#include "pinnace/program.hpp"
#include "profile/report.hpp"

namespace pinnace::cli {

std::string accuracy_json(const AccuracyReport& report);
std::string backends_json(const std::vector<BackendInfo>& backends,
                          const std::vector<SkippedFile>& skipped);
std::string bench_json(const BenchReport& report);
std::string compare_json(const compare::Comparison& comparison);
std::string counters_json(const std::vector<CounterInfo>& counters);
std::string profile_json(const ProfileReport& report);
std::string inspect_json(const Program& program, const std::vector<std::string>& signatures);

}  // namespace pinnace::cli

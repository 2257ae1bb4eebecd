#include "settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>

#include "pinnace/error.hpp"
#include "pinnace/support.hpp"

namespace pinnace::litert {
namespace {

constexpr int kMaxThreads = 256;

std::string our_name(const std::string& backend) {
  if (backend == "CpuAcc") return "cpu";
  if (backend == "CpuRef") return "reference";
  return backend == "GpuAcc" ? "opencl" : backend;
}

BackendRegistry registry_for(const OptionValues& values) {
  std::vector<std::filesystem::path> folders;
  for (const char* key : {"plugin-dir", "dynamic-backends-path"}) {
    if (!values.text(key).empty()) folders.emplace_back(values.text(key));
  }
  return folders.empty() ? BackendRegistry::global() : BackendRegistry::discover(folders);
}

/// Why it is unavailable, if it is. Its options may be what leads it to its device, so it is made
/// with them, which any query does. That throws if it or they are unknown or wrong.
std::optional<std::string> why_unavailable(const std::string& backend,
                                           const CompileOptions& options) {
  const NodeQuery::Input x{{DataType::float32, {1}}};
  const auto refusal = why_unsupported(backend, {"Unary", {x}, {{"kind", "negate"}}}, options);
  return refusal && refusal->starts_with("it is unavailable") ? refusal : std::nullopt;
}

}  // namespace

void print(std::string_view text) noexcept {
  std::fprintf(stderr, "pinnace: %.*s\n", static_cast<int>(text.size()), text.data());
}

Settings::Settings(const OptionValues& values)
    : allows_fallback_(!values.is_on("disable-tflite-runtime-fallback")) {
  const std::string severity = values.text("logging-severity");
  wants_report_ =
      values.is_on("report") || severity == "info" || severity == "debug" || severity == "trace";
  is_quiet_ = severity == "error" || severity == "fatal";

  options_.threads = values.number(values.has("threads") ? "threads" : "number-of-threads");
  options_.reduced_precision =
      values.is_on("reduced-precision") || values.is_on("reduce-fp32-to-fp16");
  options_.registry = registry_for(values);
  if (values.has("cache-dir")) options_.cache_dir = values.text("cache-dir");
  for (const auto& [backend, own] : values.backend_options()) {
    options_.backend_options[our_name(backend)].insert(own.begin(), own.end());
  }
  choose_backends(values.list("backends"));
  translate_backend_keys(values);
  for (const std::string& loss : values.losses()) notice(loss);
  profiler_.emplace(values);
}

void Settings::choose_backends(const std::vector<std::string>& wanted) {
  options_.backends.clear();
  for (const std::string& name : wanted) {
    const std::string backend = our_name(name);
    if (const auto reason = why_unavailable(backend, options_)) {
      notice(fmt::format("the backend '{}' is skipped, as {}", name, *reason));
      options_.backend_options.erase(backend);
    } else {
      options_.backends.push_back(backend);
    }
  }
  if (!options_.backends.empty()) return;
  if (!wanted.empty() && !allows_fallback_) {
    throw Error(ErrorCode::unsupported,
                "no listed backend is available, and 'disable-tflite-runtime-fallback' allows "
                "no other");
  }
  options_.backends = {"cpu"};
  why_unavailable("cpu", options_);  // To check the options.
}

/// A backend's own option has the last word.
void Settings::translate_backend_keys(const OptionValues& values) {
  constexpr std::array kTunings{"none", "quick", "full", "full"};
  if (lists("opencl")) {
    options_.backend_options["opencl"].emplace("tuning",
                                               kTunings.at(values.number("gpu-tuning-level")));
  }
  // Winograd's method is what fast math allows in Arm NN too.
  if (lists("cpu") && values.has("enable-fast-math")) {
    options_.backend_options["cpu"].emplace("winograd",
                                            values.is_on("enable-fast-math") ? "on" : "off");
  }
}

std::size_t Settings::threads(int host_threads) const {
  if (options_.threads != 0 || host_threads < 0) return options_.threads;
  return std::clamp(host_threads, 1, kMaxThreads);
}

CompileOptions Settings::compile_options(int host_threads) const {
  CompileOptions options = options_;
  options.threads = threads(host_threads);
  return options;
}

bool Settings::lists(std::string_view backend) const {
  return std::ranges::count(options_.backends, backend) != 0;
}

void Settings::notice(const std::string& text) const {
  const std::scoped_lock lock(mutex_);
  if (!is_quiet_ && noticed_.insert(text).second) print(text);
}

}  // namespace pinnace::litert

#pragma once

#include <algorithm>
#include <armnn/ArmNN.hpp>
#include <cstddef>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace armnnDelegate {

/// Stands for the keys and values of docs/delegate.md, which are checked as a delegate is made.
class DelegateOptions {
 public:
  using Severity = armnn::Optional<armnn::LogSeverity>;
  using Callback = armnn::Optional<armnn::DebugCallbackFunction>;

  DelegateOptions() = default;

  DelegateOptions(std::vector<armnn::BackendId> backends,
                  std::vector<armnn::BackendOptions> backendOptions = {},
                  const Severity& severity = armnn::EmptyOptional())
      : backends_(std::move(backends)), severity_(severity) {
    runtime_.m_BackendOptions = std::move(backendOptions);
  }
  DelegateOptions(armnn::Compute device, std::vector<armnn::BackendOptions> backendOptions = {},
                  const Severity& severity = armnn::EmptyOptional())
      : DelegateOptions(std::vector<armnn::BackendId>{device}, std::move(backendOptions),
                        severity) {}

  DelegateOptions(std::vector<armnn::BackendId> backends, armnn::OptimizerOptionsOpaque optimizer,
                  const Severity& severity = armnn::EmptyOptional(),
                  const Callback& callback = armnn::EmptyOptional())
      : backends_(std::move(backends)),
        optimizer_(std::move(optimizer)),
        severity_(severity),
        callback_(callback) {}
  DelegateOptions(armnn::Compute device, armnn::OptimizerOptionsOpaque optimizer,
                  const Severity& severity = armnn::EmptyOptional(),
                  const Callback& callback = armnn::EmptyOptional())
      : DelegateOptions(std::vector<armnn::BackendId>{device}, std::move(optimizer), severity,
                        callback) {}

  /// Of these, the getters show the backends alone.
  DelegateOptions(const char* const* keys, const char* const* values, std::size_t count,
                  void (* /*reportError*/)(const char*)) {
    for (std::size_t i = 0; i < count; ++i) text_[keys[i]] = values[i];
    std::istringstream names(text_["backends"]);
    for (std::string name; std::getline(names, name, ',');) backends_.emplace_back(name);
  }

  const std::vector<armnn::BackendId>& GetBackends() const { return backends_; }
  void SetBackends(const std::vector<armnn::BackendId>& backends) { backends_ = backends; }

  const std::vector<armnn::BackendOptions>& GetBackendOptions() const {
    return runtime_.m_BackendOptions;
  }
  void AddBackendOption(const armnn::BackendOptions& options) {
    runtime_.m_BackendOptions.push_back(options);
  }

  const std::string& GetDynamicBackendsPath() const { return runtime_.m_DynamicBackendsPath; }
  void SetDynamicBackendsPath(const std::string& path) { runtime_.m_DynamicBackendsPath = path; }

  bool GetGpuProfilingState() const { return runtime_.m_EnableGpuProfiling; }
  void SetGpuProfilingState(bool on) { runtime_.m_EnableGpuProfiling = on; }

  bool IsLoggingEnabled() const { return severity_.has_value(); }
  armnn::LogSeverity GetLoggingSeverity() const { return severity_.value(); }
  void SetLoggingSeverity(const armnn::LogSeverity& severity) { severity_ = severity; }
  void SetLoggingSeverity(const std::string& name) {
    const auto found = std::find(SeverityNames().begin(), SeverityNames().end(), name);
    if (found == SeverityNames().end()) {
      throw armnn::InvalidArgumentException("there is no logging severity '" + name + "'");
    }
    severity_ = static_cast<armnn::LogSeverity>(found - SeverityNames().begin());
  }

  const armnn::OptimizerOptionsOpaque& GetOptimizerOptions() const { return optimizer_; }
  void SetOptimizerOptions(const armnn::OptimizerOptionsOpaque& options) { optimizer_ = options; }

  const armnn::IRuntime::CreationOptions& GetRuntimeOptions() const { return runtime_; }
  void SetRuntimeOptions(const armnn::IRuntime::CreationOptions& options) { runtime_ = options; }

  const Callback& GetDebugCallbackFunction() const { return callback_; }

  bool GetInternalProfilingState() const { return profiles_; }
  const armnn::ProfilingDetailsMethod& GetInternalProfilingDetail() const { return details_; }
  void SetInternalProfilingParams(bool on, const armnn::ProfilingDetailsMethod& details) {
    profiles_ = on;
    details_ = details;
  }

  const std::string& GetSerializeToDot() const { return dot_file_; }
  void SetSerializeToDot(const std::string& file) { dot_file_ = file; }

  bool TfLiteRuntimeFallbackDisabled() const { return is_strict_; }
  void DisableTfLiteRuntimeFallback(bool disabled) { is_strict_ = disabled; }

  /// Pinnace's own: all of this, as `tflite_plugin_create_delegate` takes it.
  std::map<std::string, std::string> AsKeysAndValues() const {
    std::map<std::string, std::string> all = text_;
    const auto set = [&](const char* key, const std::string& value) {
      if (!value.empty()) all[key] = value;
    };
    const auto turn_on = [&](const char* key, bool on) { set(key, on ? "true" : ""); };
    all["backends"].clear();
    for (const armnn::BackendId& backend : backends_) all["backends"] += backend.Get() + ",";
    if (severity_) set("logging-severity", SeverityNames()[static_cast<int>(severity_.value())]);
    set("dynamic-backends-path", runtime_.m_DynamicBackendsPath);
    set("serialize-to-dot", dot_file_);
    turn_on("debug-data", optimizer_.m_Debug || callback_.has_value());
    turn_on("disable-tflite-runtime-fallback", is_strict_);
    if (runtime_.m_ProfilingOptions.m_EnableProfiling) {
      turn_on("enable-external-profiling", true);
      set("counter-capture-period", std::to_string(runtime_.m_ProfilingOptions.m_CapturePeriod));
      set("outgoing-capture-file", runtime_.m_ProfilingOptions.m_OutgoingCaptureFile);
    }
    turn_on("enable-internal-profiling", profiles_ || optimizer_.m_ProfilingEnabled);
    turn_on("gpu-enable-profiling", runtime_.m_EnableGpuProfiling);
    turn_on("memory-import", optimizer_.m_ImportEnabled);
    turn_on("reduce-fp32-to-bf16", optimizer_.m_ReduceFp32ToBf16);
    turn_on("reduce-fp32-to-fp16", optimizer_.m_ReduceFp32ToFp16);
    for (const auto* groups : {&runtime_.m_BackendOptions, &optimizer_.m_ModelOptions}) {
      for (const armnn::BackendOptions& group : *groups) {
        for (std::size_t i = 0; i < group.GetOptionCount(); ++i) {
          const auto& option = group.GetOption(i);
          all[KeyFor(group.GetBackendId(), option.GetName())] = option.GetValue().ToString();
        }
      }
    }
    return all;
  }

 private:
  static const std::vector<std::string>& SeverityNames() {
    static const std::vector<std::string> names{"trace",   "debug", "info",
                                                "warning", "error", "fatal"};
    return names;
  }

  /// The options of Arm NN's own backends have keys of their own.
  static std::string KeyFor(const armnn::BackendId& backend, const std::string& name) {
    static const std::map<std::string, std::string> keys{
        {"CachedNetworkFilePath", "cached-network-filepath"},
        {"FastMathEnabled", "enable-fast-math"},
        {"KernelProfilingEnabled", "gpu-kernel-profiling-enabled"},
        {"MLGOTuningFilePath", "gpu-mlgo-tuning-file"},
        {"NumberOfThreads", "number-of-threads"},
        {"SaveCachedNetwork", "save-cached-network"},
        {"TuningFile", "gpu-tuning-file"},
        {"TuningLevel", "gpu-tuning-level"}};
    const bool has_key = (backend.IsCpuAcc() || backend.IsGpuAcc()) && keys.count(name) != 0;
    return has_key ? keys.at(name) : backend.Get() + "." + name;
  }

  std::vector<armnn::BackendId> backends_;
  armnn::IRuntime::CreationOptions runtime_;
  armnn::OptimizerOptionsOpaque optimizer_;
  Severity severity_;
  Callback callback_;
  bool profiles_ = false;
  armnn::ProfilingDetailsMethod details_ = armnn::ProfilingDetailsMethod::DetailsWithEvents;
  std::string dot_file_;
  bool is_strict_ = false;
  std::map<std::string, std::string> text_;
};

}  // namespace armnnDelegate

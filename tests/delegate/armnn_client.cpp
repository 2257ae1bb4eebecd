// Makes delegates as a program for Arm NN does. test_armnn_names.py builds it, and lends it LiteRT.

#include <armnn_delegate.hpp>
#include <cstdio>

using armnnDelegate::DelegateOptions;
using armnnDelegate::TfLiteArmnnDelegateCreate;

extern "C" {

TfLiteDelegate* with_defaults() {
  DelegateOptions options = armnnDelegate::TfLiteArmnnDelegateOptionsDefault();
  options.SetLoggingSeverity("info");
  return TfLiteArmnnDelegateCreate(options);
}

TfLiteDelegate* with_optimizer_options() {
  armnn::OptimizerOptionsOpaque optimizer;
  optimizer.AddModelOption({"CpuAcc", {{"FastMathEnabled", true}, {"NumberOfThreads", 2U}}});
  optimizer.AddModelOption({"GpuAcc", {{"SaveCachedNetwork", true}}});
  return TfLiteArmnnDelegateCreate({armnn::Compute::CpuRef, optimizer, armnn::LogSeverity::Info});
}

TfLiteDelegate* with_capture_file(const char* file) {
  armnn::IRuntime::CreationOptions runtime;
  runtime.m_ProfilingOptions.m_EnableProfiling = true;
  runtime.m_ProfilingOptions.m_OutgoingCaptureFile = file;
  DelegateOptions options(armnn::Compute::CpuAcc);
  options.SetRuntimeOptions(runtime);
  return TfLiteArmnnDelegateCreate(options);
}

TfLiteDelegate* with_keys() {
  const char* keys[] = {"backends", "report"};
  const char* values[] = {"CpuRef,CpuAcc", "true"};
  return TfLiteArmnnDelegateCreate(DelegateOptions(keys, values, 2, nullptr));
}

TfLiteDelegate* with_plugin(const char* folder, const char* fuse) try {
  const std::vector<armnn::BackendId> backends{"sample"};
  DelegateOptions options(backends);
  options.SetDynamicBackendsPath(folder);
  options.AddBackendOption({"sample", {{"fuse", fuse}}});
  options.SetLoggingSeverity(armnn::LogSeverity::Info);
  return TfLiteArmnnDelegateCreate(options);
} catch (const armnn::InvalidArgumentException& error) {
  std::fputs(error.what(), stderr);
  return nullptr;
}

void dispose(TfLiteDelegate* delegate) { armnnDelegate::TfLiteArmnnDelegateDelete(delegate); }

}  // extern "C"

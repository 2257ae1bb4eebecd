// Arm NN's way to make its TFLite delegate in C++. It needs none of TFLite's headers.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "DelegateOptions.hpp"

struct TfLiteDelegate;

extern "C" {
TfLiteDelegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                              std::size_t count, void (*report_error)(const char*));
void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate);
}

namespace armnnDelegate {

/// CpuAcc, where Arm NN has the slow CpuRef.
inline DelegateOptions TfLiteArmnnDelegateOptionsDefault() { return {armnn::Compute::CpuAcc}; }

/// Throws armnn::InvalidArgumentException for an unknown key, backend or value.
inline TfLiteDelegate* TfLiteArmnnDelegateCreate(const DelegateOptions& options) {
  const auto all = options.AsKeysAndValues();
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& option : all) {
    keys.push_back(option.first.c_str());
    values.push_back(option.second.c_str());
  }
  thread_local std::string failure;
  TfLiteDelegate* delegate = tflite_plugin_create_delegate(keys.data(), values.data(), all.size(),
                                                           [](const char* why) { failure = why; });
  if (delegate == nullptr) throw armnn::InvalidArgumentException(failure);
  return delegate;
}

inline void TfLiteArmnnDelegateDelete(TfLiteDelegate* delegate) {
  tflite_plugin_destroy_delegate(delegate);
}

}  // namespace armnnDelegate

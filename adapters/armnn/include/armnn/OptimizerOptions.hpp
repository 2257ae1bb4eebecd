#pragma once

#include <string>
#include <utility>

#include "armnn/BackendOptions.hpp"
#include "armnn/Types.hpp"

namespace armnn {

/// docs/migrating.md says what each does here.
struct OptimizerOptions {
  OptimizerOptions() = default;
  OptimizerOptions(bool reduceFp32ToFp16, bool debug, bool reduceFp32ToBf16, bool importEnabled,
                   ModelOptions modelOptions = {}, bool exportEnabled = false,
                   bool debugToFile = false)
      : OptimizerOptions(reduceFp32ToFp16, debug, reduceFp32ToBf16,
                         ShapeInferenceMethod::ValidateOnly, importEnabled, std::move(modelOptions),
                         exportEnabled, debugToFile) {}
  OptimizerOptions(bool reduceFp32ToFp16, bool debug, bool reduceFp32ToBf16 = false,
                   ShapeInferenceMethod shapeInference = ShapeInferenceMethod::ValidateOnly,
                   bool importEnabled = false, ModelOptions modelOptions = {},
                   bool exportEnabled = false, bool debugToFile = false,
                   bool allowExpandedDims = false)
      : m_ReduceFp32ToFp16(reduceFp32ToFp16),
        m_ReduceFp32ToBf16(reduceFp32ToBf16),
        m_Debug(debug),
        m_DebugToFile(debugToFile),
        m_ImportEnabled(importEnabled),
        m_ExportEnabled(exportEnabled),
        m_AllowExpandedDims(allowExpandedDims),
        m_shapeInferenceMethod(shapeInference),
        m_ModelOptions(std::move(modelOptions)) {}

  std::string ToString() const;

  bool m_ReduceFp32ToFp16 = false;
  bool m_ReduceFp32ToBf16 = false;
  bool m_Debug = false;
  bool m_DebugToFile = false;
  bool m_ImportEnabled = false;
  bool m_ExportEnabled = false;
  bool m_ProfilingEnabled = false;
  bool m_AllowExpandedDims = false;
  ShapeInferenceMethod m_shapeInferenceMethod = ShapeInferenceMethod::ValidateOnly;
  ModelOptions m_ModelOptions;
};

/// The same, as newer releases spell it.
class OptimizerOptionsOpaque : public OptimizerOptions {
 public:
  using OptimizerOptions::OptimizerOptions;
  OptimizerOptionsOpaque() = default;
  OptimizerOptionsOpaque(const OptimizerOptions& options) : OptimizerOptions(options) {}

  bool GetAllowExpandedDims() const { return m_AllowExpandedDims; }
  bool GetDebugEnabled() const { return m_Debug; }
  bool GetDebugToFileEnabled() const { return m_DebugToFile; }
  bool GetExportEnabled() const { return m_ExportEnabled; }
  bool GetImportEnabled() const { return m_ImportEnabled; }
  bool GetProfilingEnabled() const { return m_ProfilingEnabled; }
  bool GetReduceFp32ToBf16() const { return m_ReduceFp32ToBf16; }
  bool GetReduceFp32ToFp16() const { return m_ReduceFp32ToFp16; }
  ModelOptions GetModelOptions() const { return m_ModelOptions; }
  ShapeInferenceMethod GetShapeInferenceMethod() const { return m_shapeInferenceMethod; }

  void SetAllowExpandedDims(bool on) { m_AllowExpandedDims = on; }
  void SetDebugEnabled(bool on) { m_Debug = on; }
  void SetDebugToFileEnabled(bool on) { m_DebugToFile = on; }
  void SetExportEnabled(bool on) { m_ExportEnabled = on; }
  void SetImportEnabled(bool on) { m_ImportEnabled = on; }
  void SetProfilingEnabled(bool on) { m_ProfilingEnabled = on; }
  void SetReduceFp32ToFp16(bool on) { m_ReduceFp32ToFp16 = on; }
  void SetShapeInferenceMethod(ShapeInferenceMethod method) { m_shapeInferenceMethod = method; }
  void AddModelOption(BackendOptions options) { m_ModelOptions.push_back(std::move(options)); }
};

}  // namespace armnn

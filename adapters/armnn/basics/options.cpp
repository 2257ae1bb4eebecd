#include "armnn/BackendOptions.hpp"
#include "armnn/OptimizerOptions.hpp"
#include "basics/errors.hpp"

namespace armnn {

std::string BackendOptions::Var::ToString() const {
  switch (type_) {
    case Type::Bool: return number_ > 0 ? "true" : "false";
    case Type::String: return text_;
    case Type::Float: return adapter::text(number_);
    default: return std::to_string(static_cast<std::int64_t>(number_));
  }
}

const BackendOptions::Var& BackendOptions::Var::As(Type type) const {
  static constexpr const char* kNames[] = {"a bool", "an int", "an unsigned int", "a float",
                                           "a string"};
  if (type != type_) {
    adapter::fail("the value '", ToString(), "' is ", kNames[static_cast<int>(type_)], ", not ",
                  kNames[static_cast<int>(type)]);
  }
  return *this;
}

std::string OptimizerOptions::ToString() const {
  const bool infers = m_shapeInferenceMethod == ShapeInferenceMethod::InferAndValidate;
  std::string lines =
      adapter::text("OptimizerOptions:\n\tReduceFp32ToFp16: ", m_ReduceFp32ToFp16,
                    "\n\tReduceFp32ToBf16: ", m_ReduceFp32ToBf16, "\n\tDebug: ", m_Debug,
                    "\n\tDebugToFile: ", m_DebugToFile,
                    "\n\tShapeInferenceMethod: ", infers ? "InferAndValidate" : "ValidateOnly",
                    "\n\tImportEnabled: ", m_ImportEnabled, "\n\tExportEnabled: ", m_ExportEnabled,
                    "\n\tProfilingEnabled: ", m_ProfilingEnabled,
                    "\n\tAllowExpandedDims: ", m_AllowExpandedDims, '\n');
  for (const BackendOptions& group : m_ModelOptions) {
    for (std::size_t i = 0; i < group.GetOptionCount(); ++i) {
      const BackendOptions::BackendOption& option = group.GetOption(i);
      lines += adapter::text('\t', group.GetBackendId(), ' ', option.GetName(), ": ",
                             option.GetValue().ToString(), '\n');
    }
  }
  return lines;
}

}  // namespace armnn

// The table through which a client of a support library reaches every function.

#include "api.hpp"
#include "diagnostics.hpp"

namespace pinnace::nnapi {
namespace {

template <auto Field>
auto get(const Report* report) {
  return (report == nullptr ? Report{} : *report).*Field;
}

const std::uint8_t* get_architecture_hash(const Report* report) {
  return report == nullptr ? nullptr : report->architecture_hash.data();
}

template <class... Functions>
DriverTable table_of(Functions*... functions) {
  static_assert(sizeof...(functions) == DriverTable::kFunctions);
  return {kFeatureLevel, {reinterpret_cast<void (*)()>(functions)...}};
}

// clang-format off
const DriverTable kDriverTable = table_of(
    ANeuralNetworksBurst_create,
    ANeuralNetworksBurst_free,
    ANeuralNetworksCompilation_createForDevices,
    ANeuralNetworksCompilation_finish,
    ANeuralNetworksCompilation_free,
    ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput,
    ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput,
    ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput,
    ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput,
    ANeuralNetworksCompilation_setCaching,
    ANeuralNetworksCompilation_setPreference,
    ANeuralNetworksCompilation_setPriority,
    ANeuralNetworksCompilation_setTimeout,
    ANeuralNetworksDevice_getExtensionSupport,
    ANeuralNetworksDevice_getFeatureLevel,
    ANeuralNetworksDevice_getName,
    ANeuralNetworksDevice_getType,
    ANeuralNetworksDevice_getVersion,
    ANeuralNetworksDevice_wait,
    ANeuralNetworksEvent_createFromSyncFenceFd,
    ANeuralNetworksEvent_free,
    ANeuralNetworksEvent_getSyncFenceFd,
    ANeuralNetworksEvent_wait,
    ANeuralNetworksExecution_burstCompute,
    ANeuralNetworksExecution_compute,
    ANeuralNetworksExecution_create,
    ANeuralNetworksExecution_enableInputAndOutputPadding,
    ANeuralNetworksExecution_free,
    ANeuralNetworksExecution_getDuration,
    ANeuralNetworksExecution_getOutputOperandDimensions,
    ANeuralNetworksExecution_getOutputOperandRank,
    ANeuralNetworksExecution_setInput,
    ANeuralNetworksExecution_setInputFromMemory,
    ANeuralNetworksExecution_setLoopTimeout,
    ANeuralNetworksExecution_setMeasureTiming,
    ANeuralNetworksExecution_setOutput,
    ANeuralNetworksExecution_setOutputFromMemory,
    ANeuralNetworksExecution_setReusable,
    ANeuralNetworksExecution_setTimeout,
    ANeuralNetworksExecution_startComputeWithDependencies,
    ANeuralNetworksMemoryDesc_addInputRole,
    ANeuralNetworksMemoryDesc_addOutputRole,
    ANeuralNetworksMemoryDesc_create,
    ANeuralNetworksMemoryDesc_finish,
    ANeuralNetworksMemoryDesc_free,
    ANeuralNetworksMemoryDesc_setDimensions,
    ANeuralNetworksMemory_copy,
    ANeuralNetworksMemory_createFromAHardwareBuffer,
    ANeuralNetworksMemory_createFromDesc,
    ANeuralNetworksMemory_createFromFd,
    ANeuralNetworksMemory_free,
    ANeuralNetworksModel_addOperand,
    ANeuralNetworksModel_addOperation,
    ANeuralNetworksModel_create,
    ANeuralNetworksModel_finish,
    ANeuralNetworksModel_free,
    ANeuralNetworksModel_getExtensionOperandType,
    ANeuralNetworksModel_getExtensionOperationType,
    ANeuralNetworksModel_getSupportedOperationsForDevices,
    ANeuralNetworksModel_identifyInputsAndOutputs,
    ANeuralNetworksModel_relaxComputationFloat32toFloat16,
    ANeuralNetworksModel_setOperandExtensionData,
    ANeuralNetworksModel_setOperandSymmPerChannelQuantParams,
    ANeuralNetworksModel_setOperandValue,
    ANeuralNetworksModel_setOperandValueFromMemory,
    ANeuralNetworksModel_setOperandValueFromModel,
    ANeuralNetworks_getDefaultLoopTimeout,
    ANeuralNetworks_getDevice,
    ANeuralNetworks_getDeviceCount,
    ANeuralNetworks_getMaximumLoopTimeout,
    ANeuralNetworks_getRuntimeFeatureLevel,
    set_caching_from_descriptors,
    get_cache_file_counts,
    get_performance,
    visit_operand_performance,
    get_extension_count,
    get_extension_name,
    visit_extension_types,
    // Of the report of a compilation.
    get<&Report::session>,
    get<&Report::feature_level>,
    get_architecture_hash,
    get<&Report::devices>,
    get<&Report::result>,
    get<&Report::input_class>,
    get<&Report::output_class>,
    get<&Report::total_time>,
    get<&Report::is_caching>,
    get<&Report::has_control_flow>,
    get<&Report::has_dynamic_tensors>,
    // Of the report of an execution.
    get<&Report::session>,
    get<&Report::feature_level>,
    get_architecture_hash,
    get<&Report::devices>,
    get<&Report::mode>,
    get<&Report::input_class>,
    get<&Report::output_class>,
    get<&Report::result>,
    get<&Report::total_time>,
    get<&Report::driver_time>,
    get<&Report::hardware_time>,
    get<&Report::is_caching>,
    get<&Report::has_control_flow>,
    get<&Report::has_dynamic_tensors>,
    register_callbacks);
// clang-format on

}  // namespace
}  // namespace pinnace::nnapi

const pinnace::nnapi::DriverTable* ANeuralNetworks_getSLDriverImpl() {
  return &pinnace::nnapi::kDriverTable;
}

// The binary interface of Android's Neural Networks API at feature level 6. docs/nnapi.md says what
// this library makes of it.
#pragma once

#include <cstddef>
#include <cstdint>

struct AHardwareBuffer;
struct ANeuralNetworksBurst;
struct ANeuralNetworksCompilation;
struct ANeuralNetworksDevice;
struct ANeuralNetworksEvent;
struct ANeuralNetworksExecution;
struct ANeuralNetworksMemory;
struct ANeuralNetworksMemoryDesc;
struct ANeuralNetworksModel;

struct ANeuralNetworksOperandType {
  std::int32_t code;
  std::uint32_t rank;               ///< For a tensor, 0 means unknown.
  const std::uint32_t* dimensions;  ///< So does each 0 here.
  float scale;
  std::int32_t zero_point;
};
static_assert(offsetof(ANeuralNetworksOperandType, dimensions) == 8);
static_assert(offsetof(ANeuralNetworksOperandType, scale) == 8 + sizeof(void*));
static_assert(sizeof(ANeuralNetworksOperandType) == 16 + sizeof(void*));

struct ANeuralNetworksSymmPerChannelQuantParams {
  std::uint32_t axis;
  std::uint32_t count;
  const float* scales;
};
static_assert(offsetof(ANeuralNetworksSymmPerChannelQuantParams, scales) == 8);
static_assert(sizeof(ANeuralNetworksSymmPerChannelQuantParams) == 8 + sizeof(void*));

namespace pinnace::nnapi {

inline constexpr std::int64_t kFeatureLevel = 1'000'006;

enum class Result : int {
  no_error = 0,
  out_of_memory = 1,
  unexpected_null = 3,
  bad_data = 4,
  op_failed = 5,
  bad_state = 6,
  unmappable = 7,
  output_insufficient_size = 8,
  unavailable_device = 9,
  missed_deadline_transient = 10,
};

enum class OperandCode : std::int32_t {
  float32 = 0,
  int32 = 1,
  uint32 = 2,
  tensor_float32 = 3,
  tensor_int32 = 4,
  tensor_quant8_asymm = 5,
  boolean = 6,
  tensor_quant16_symm = 7,
  tensor_float16 = 8,
  tensor_bool8 = 9,
  float16 = 10,
  tensor_quant8_symm_per_channel = 11,
  tensor_quant16_asymm = 12,
  tensor_quant8_symm = 13,
  tensor_quant8_asymm_signed = 14,
  model = 15,
};

/// Time and energy, as ratios to those of Android's own kernels.
struct Performance {
  float time;
  float energy;
};

struct OperandPerformance {
  OperandCode code;
  Performance performance;
};
static_assert(sizeof(Performance) == 8 && sizeof(OperandPerformance) == 12);

/// What ANeuralNetworks_getSLDriverImpl returns. driver_table.cpp has the order of the functions.
struct DriverTable {
  static constexpr std::size_t kFunctions = 104;

  std::int64_t feature_level;
  void (*functions[kFunctions])();
};
static_assert(offsetof(DriverTable, functions) == 8);
static_assert(sizeof(DriverTable) == 8 + DriverTable::kFunctions * sizeof(void*));

// Only in the table.
int set_caching_from_descriptors(ANeuralNetworksCompilation*, const int*, std::uint32_t, const int*,
                                 std::uint32_t, const std::uint8_t*);
int get_cache_file_counts(const ANeuralNetworksDevice*, std::uint32_t*, std::uint32_t*);
int get_performance(const ANeuralNetworksDevice*, std::int32_t, Performance*);
int visit_operand_performance(const ANeuralNetworksDevice*, void*,
                              void (*)(OperandPerformance, void*));
int get_extension_count(const ANeuralNetworksDevice*, std::uint32_t*);
int get_extension_name(const ANeuralNetworksDevice*, std::uint32_t, const char**);
int visit_extension_types(const ANeuralNetworksDevice*, std::uint32_t, void*, void (*)());

}  // namespace pinnace::nnapi

#pragma GCC visibility push(default)
extern "C" {

const pinnace::nnapi::DriverTable* ANeuralNetworks_getSLDriverImpl();
std::int64_t ANeuralNetworks_getRuntimeFeatureLevel();
std::uint64_t ANeuralNetworks_getDefaultLoopTimeout();
std::uint64_t ANeuralNetworks_getMaximumLoopTimeout();

int ANeuralNetworks_getDeviceCount(std::uint32_t*);
int ANeuralNetworks_getDevice(std::uint32_t, ANeuralNetworksDevice**);
int ANeuralNetworksDevice_getExtensionSupport(const ANeuralNetworksDevice*, const char*, bool*);
int ANeuralNetworksDevice_getFeatureLevel(const ANeuralNetworksDevice*, std::int64_t*);
int ANeuralNetworksDevice_getName(const ANeuralNetworksDevice*, const char**);
int ANeuralNetworksDevice_getType(const ANeuralNetworksDevice*, std::int32_t*);
int ANeuralNetworksDevice_getVersion(const ANeuralNetworksDevice*, const char**);
int ANeuralNetworksDevice_wait(const ANeuralNetworksDevice*);

int ANeuralNetworksMemory_createFromFd(std::size_t, int, int, std::size_t, ANeuralNetworksMemory**);
int ANeuralNetworksMemory_createFromAHardwareBuffer(const AHardwareBuffer*,
                                                    ANeuralNetworksMemory**);
int ANeuralNetworksMemory_createFromDesc(const ANeuralNetworksMemoryDesc*, ANeuralNetworksMemory**);
int ANeuralNetworksMemory_copy(const ANeuralNetworksMemory*, const ANeuralNetworksMemory*);
void ANeuralNetworksMemory_free(ANeuralNetworksMemory*);

int ANeuralNetworksMemoryDesc_create(ANeuralNetworksMemoryDesc**);
int ANeuralNetworksMemoryDesc_addInputRole(ANeuralNetworksMemoryDesc*,
                                           const ANeuralNetworksCompilation*, std::uint32_t, float);
int ANeuralNetworksMemoryDesc_addOutputRole(ANeuralNetworksMemoryDesc*,
                                            const ANeuralNetworksCompilation*, std::uint32_t,
                                            float);
int ANeuralNetworksMemoryDesc_setDimensions(ANeuralNetworksMemoryDesc*, std::uint32_t,
                                            const std::uint32_t*);
int ANeuralNetworksMemoryDesc_finish(ANeuralNetworksMemoryDesc*);
void ANeuralNetworksMemoryDesc_free(ANeuralNetworksMemoryDesc*);

int ANeuralNetworksModel_create(ANeuralNetworksModel**);
int ANeuralNetworksModel_addOperand(ANeuralNetworksModel*, const ANeuralNetworksOperandType*);
int ANeuralNetworksModel_setOperandValue(ANeuralNetworksModel*, std::int32_t, const void*,
                                         std::size_t);
int ANeuralNetworksModel_setOperandValueFromMemory(ANeuralNetworksModel*, std::int32_t,
                                                   const ANeuralNetworksMemory*, std::size_t,
                                                   std::size_t);
int ANeuralNetworksModel_setOperandValueFromModel(ANeuralNetworksModel*, std::int32_t,
                                                  const ANeuralNetworksModel*);
int ANeuralNetworksModel_setOperandSymmPerChannelQuantParams(
    ANeuralNetworksModel*, std::int32_t, const ANeuralNetworksSymmPerChannelQuantParams*);
int ANeuralNetworksModel_setOperandExtensionData(ANeuralNetworksModel*, std::int32_t, const void*,
                                                 std::size_t);
int ANeuralNetworksModel_getExtensionOperandType(ANeuralNetworksModel*, const char*, std::uint16_t,
                                                 std::int32_t*);
int ANeuralNetworksModel_getExtensionOperationType(ANeuralNetworksModel*, const char*,
                                                   std::uint16_t, std::int32_t*);
int ANeuralNetworksModel_addOperation(ANeuralNetworksModel*, std::int32_t, std::uint32_t,
                                      const std::uint32_t*, std::uint32_t, const std::uint32_t*);
int ANeuralNetworksModel_identifyInputsAndOutputs(ANeuralNetworksModel*, std::uint32_t,
                                                  const std::uint32_t*, std::uint32_t,
                                                  const std::uint32_t*);
int ANeuralNetworksModel_relaxComputationFloat32toFloat16(ANeuralNetworksModel*, bool);
int ANeuralNetworksModel_finish(ANeuralNetworksModel*);
int ANeuralNetworksModel_getSupportedOperationsForDevices(const ANeuralNetworksModel*,
                                                          const ANeuralNetworksDevice* const*,
                                                          std::uint32_t, bool*);
void ANeuralNetworksModel_free(ANeuralNetworksModel*);

int ANeuralNetworksCompilation_create(ANeuralNetworksModel*, ANeuralNetworksCompilation**);
int ANeuralNetworksCompilation_createForDevices(ANeuralNetworksModel*,
                                                const ANeuralNetworksDevice* const*, std::uint32_t,
                                                ANeuralNetworksCompilation**);
int ANeuralNetworksCompilation_setCaching(ANeuralNetworksCompilation*, const char*,
                                          const std::uint8_t*);
int ANeuralNetworksCompilation_setPreference(ANeuralNetworksCompilation*, std::int32_t);
int ANeuralNetworksCompilation_setPriority(ANeuralNetworksCompilation*, int);
int ANeuralNetworksCompilation_setTimeout(ANeuralNetworksCompilation*, std::uint64_t);
int ANeuralNetworksCompilation_finish(ANeuralNetworksCompilation*);
int ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput(
    const ANeuralNetworksCompilation*, std::uint32_t, std::uint32_t*);
int ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput(
    const ANeuralNetworksCompilation*, std::uint32_t, std::uint32_t*);
int ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput(const ANeuralNetworksCompilation*,
                                                                 std::uint32_t, std::uint32_t*);
int ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput(const ANeuralNetworksCompilation*,
                                                                  std::uint32_t, std::uint32_t*);
void ANeuralNetworksCompilation_free(ANeuralNetworksCompilation*);

int ANeuralNetworksExecution_create(ANeuralNetworksCompilation*, ANeuralNetworksExecution**);
int ANeuralNetworksExecution_enableInputAndOutputPadding(ANeuralNetworksExecution*, bool);
int ANeuralNetworksExecution_setInput(ANeuralNetworksExecution*, std::int32_t,
                                      const ANeuralNetworksOperandType*, const void*, std::size_t);
int ANeuralNetworksExecution_setInputFromMemory(ANeuralNetworksExecution*, std::int32_t,
                                                const ANeuralNetworksOperandType*,
                                                const ANeuralNetworksMemory*, std::size_t,
                                                std::size_t);
int ANeuralNetworksExecution_setOutput(ANeuralNetworksExecution*, std::int32_t,
                                       const ANeuralNetworksOperandType*, void*, std::size_t);
int ANeuralNetworksExecution_setOutputFromMemory(ANeuralNetworksExecution*, std::int32_t,
                                                 const ANeuralNetworksOperandType*,
                                                 const ANeuralNetworksMemory*, std::size_t,
                                                 std::size_t);
int ANeuralNetworksExecution_setLoopTimeout(ANeuralNetworksExecution*, std::uint64_t);
int ANeuralNetworksExecution_setMeasureTiming(ANeuralNetworksExecution*, bool);
int ANeuralNetworksExecution_setReusable(ANeuralNetworksExecution*, bool);
int ANeuralNetworksExecution_setTimeout(ANeuralNetworksExecution*, std::uint64_t);
int ANeuralNetworksExecution_compute(ANeuralNetworksExecution*);
int ANeuralNetworksExecution_burstCompute(ANeuralNetworksExecution*, ANeuralNetworksBurst*);
int ANeuralNetworksExecution_startCompute(ANeuralNetworksExecution*, ANeuralNetworksEvent**);
int ANeuralNetworksExecution_startComputeWithDependencies(ANeuralNetworksExecution*,
                                                          const ANeuralNetworksEvent* const*,
                                                          std::uint32_t, std::uint64_t,
                                                          ANeuralNetworksEvent**);
int ANeuralNetworksExecution_getDuration(const ANeuralNetworksExecution*, std::int32_t,
                                         std::uint64_t*);
int ANeuralNetworksExecution_getOutputOperandRank(ANeuralNetworksExecution*, std::int32_t,
                                                  std::uint32_t*);
int ANeuralNetworksExecution_getOutputOperandDimensions(ANeuralNetworksExecution*, std::int32_t,
                                                        std::uint32_t*);
void ANeuralNetworksExecution_free(ANeuralNetworksExecution*);

int ANeuralNetworksBurst_create(ANeuralNetworksCompilation*, ANeuralNetworksBurst**);
void ANeuralNetworksBurst_free(ANeuralNetworksBurst*);

int ANeuralNetworksEvent_createFromSyncFenceFd(int, ANeuralNetworksEvent**);
int ANeuralNetworksEvent_getSyncFenceFd(const ANeuralNetworksEvent*, int*);
int ANeuralNetworksEvent_wait(ANeuralNetworksEvent*);
void ANeuralNetworksEvent_free(ANeuralNetworksEvent*);

}  // extern "C"
#pragma GCC visibility pop

// Stands between Pinnace and the OpenCL loader. It lists some calls in the file that SPY_LOG names,
// and fails the one that SPY_FAILS names. SPY_SAYS_4096 and the like replace the device's answer to
// the query of that number. It also checks our declarations against Khronos's.

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "backends/opencl/api.hpp"

namespace {

namespace ours = pinnace::opencl::cl;

static_assert(ours::kDeviceCpu == CL_DEVICE_TYPE_CPU && ours::kDeviceGpu == CL_DEVICE_TYPE_GPU &&
              ours::kDeviceAll == CL_DEVICE_TYPE_ALL &&
              ours::kQueueProfiling == CL_QUEUE_PROFILING_ENABLE &&
              ours::kReadWrite == CL_MEM_READ_WRITE &&
              ours::kAllocateHostMemory == CL_MEM_ALLOC_HOST_PTR &&
              ours::kMapReadWrite == (CL_MAP_READ | CL_MAP_WRITE) &&
              ours::kDedicatedLocalMemory == CL_LOCAL &&
              ours::kPlatformProperty == CL_CONTEXT_PLATFORM &&
              ours::kNoDeviceMemory == CL_MEM_OBJECT_ALLOCATION_FAILURE &&
              ours::kNoHostMemory == CL_OUT_OF_HOST_MEMORY);
static_assert(ours::kPlatformVersion == CL_PLATFORM_VERSION &&
              ours::kDeviceType == CL_DEVICE_TYPE &&
              ours::kComputeUnits == CL_DEVICE_MAX_COMPUTE_UNITS &&
              ours::kMostAllocation == CL_DEVICE_MAX_MEM_ALLOC_SIZE &&
              ours::kGlobalMemory == CL_DEVICE_GLOBAL_MEM_SIZE &&
              ours::kLocalMemoryType == CL_DEVICE_LOCAL_MEM_TYPE &&
              ours::kDeviceName == CL_DEVICE_NAME && ours::kDriverVersion == CL_DRIVER_VERSION &&
              ours::kDeviceVersion == CL_DEVICE_VERSION &&
              ours::kExtensions == CL_DEVICE_EXTENSIONS &&
              ours::kUnifiedMemory == CL_DEVICE_HOST_UNIFIED_MEMORY &&
              ours::kNativeFloatWidth == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT &&
              ours::kBinarySizes == CL_PROGRAM_BINARY_SIZES &&
              ours::kBinaries == CL_PROGRAM_BINARIES && ours::kBuildLog == CL_PROGRAM_BUILD_LOG &&
              ours::kMostGroupSize == CL_KERNEL_WORK_GROUP_SIZE &&
              ours::kCommandQueued == CL_PROFILING_COMMAND_QUEUED &&
              ours::kCommandStart == CL_PROFILING_COMMAND_START &&
              ours::kCommandEnd == CL_PROFILING_COMMAND_END);

static_assert(ours::kInfinityAndNan == CL_FP_INF_NAN &&
              ours::kRoundToNearest == CL_FP_ROUND_TO_NEAREST &&
              ours::kMostGroupSides == CL_DEVICE_MAX_WORK_ITEM_SIZES &&
              ours::kMostArgumentBytes == CL_DEVICE_MAX_PARAMETER_SIZE &&
              ours::kFloatAbilities == CL_DEVICE_SINGLE_FP_CONFIG &&
              ours::kHalfAbilities == CL_DEVICE_HALF_FP_CONFIG &&
              ours::kLocalMemory == CL_DEVICE_LOCAL_MEM_SIZE &&
              ours::kLittleEndian == CL_DEVICE_ENDIAN_LITTLE &&
              ours::kAvailable == CL_DEVICE_AVAILABLE &&
              ours::kHasCompiler == CL_DEVICE_COMPILER_AVAILABLE &&
              ours::kProfile == CL_DEVICE_PROFILE &&
              ours::kKernelLocalMemory == CL_KERNEL_LOCAL_MEM_SIZE);

/// A signature with every pointer made the same, as it is to a call.
template <class T>
using Plain = std::conditional_t<std::is_pointer_v<T>, void*, T>;
template <class Result, class... Args>
Plain<Result> (*plain(Result (*)(Args...)))(Plain<Args>...);

#define CHECK_SIGNATURE(name, ...) \
  static_assert(std::is_same_v<decltype(plain(ours::Api::name)), decltype(plain(cl##name))>);
PINNACE_CL_FUNCTIONS(CHECK_SIGNATURE)

/// Logs a call, and returns whether it is to fail.
bool sees(std::string_view name) {
  if (const char* log = std::getenv("SPY_LOG")) std::ofstream(log, std::ios::app) << name << '\n';
  const char* failing = std::getenv("SPY_FAILS");
  return failing != nullptr && name == failing;
}

const char* pretended_answer(cl_device_info query) {
  return std::getenv(("SPY_SAYS_" + std::to_string(query)).c_str());
}

/// Text as it is, or a number in each eight bytes of the answer.
void give_answer(const char* said, std::size_t room, void* answer, std::size_t* size) {
  char* end = nullptr;
  const std::uint64_t number = std::strtoull(said, &end, 10);
  if (size != nullptr) *size = std::strlen(said) + 1;
  if (answer == nullptr) return;
  auto* bytes = static_cast<char*>(answer);
  if (end == said) {
    std::copy_n(said, std::min(room, std::strlen(said) + 1), bytes);
    return;
  }
  for (std::size_t at = 0; at < room; at += sizeof number) {
    std::memcpy(bytes + at, &number, std::min(room - at, sizeof number));
  }
}

bool exceeds_pretended_sides(const std::size_t* group) {
  const char* said = pretended_answer(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return said != nullptr && *std::max_element(group, group + 3) > std::stoul(said);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
#define REAL(name) reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name))
#define SPY_ON(name, failure, parameters, ...)                               \
  __attribute__((visibility("default"))) decltype(failure) name parameters { \
    return sees(#name) ? (failure) : REAL(name)(__VA_ARGS__);                \
  }
#define WAIT cl_uint count, const cl_event *events, cl_event *event

SPY_ON(clGetDeviceIDs, CL_DEVICE_NOT_FOUND,
       (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id* d, cl_uint* e), a, b, c, d, e)
SPY_ON(clCreateProgramWithSource, cl_program{},
       (cl_context a, cl_uint b, const char** c, const size_t* d, cl_int* e), a, b, c, d, e)
SPY_ON(clEnqueueWriteBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE,
       (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, const void* f, WAIT), a, b, c,
       d, e, f, count, events, event)
SPY_ON(clEnqueueReadBuffer, CL_OUT_OF_RESOURCES,
       (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void* f, WAIT), a, b, c, d, e,
       f, count, events, event)
SPY_ON(clWaitForEvents, CL_OUT_OF_RESOURCES, (cl_uint a, const cl_event* b), a, b)
SPY_ON(clFinish, CL_OUT_OF_RESOURCES, (cl_command_queue a), a)
SPY_ON(clFlush, CL_OUT_OF_RESOURCES, (cl_command_queue a), a)
SPY_ON(clEnqueueUnmapMemObject, CL_OUT_OF_RESOURCES, (cl_command_queue a, cl_mem b, void* c, WAIT),
       a, b, c, count, events, event)

__attribute__((visibility("default"))) cl_int clGetDeviceInfo(cl_device_id device,
                                                              cl_device_info query, size_t room,
                                                              void* answer, size_t* size) {
  const char* said = pretended_answer(query);
  if (said == nullptr) return REAL(clGetDeviceInfo)(device, query, room, answer, size);
  if (*said == '\0') return CL_INVALID_VALUE;
  give_answer(said, room, answer, size);
  return CL_SUCCESS;
}

__attribute__((visibility("default"))) cl_int clBuildProgram(cl_program a, cl_uint b,
                                                             const cl_device_id* c,
                                                             const char* flags,
                                                             void (*e)(cl_program, void*),
                                                             void* f) {
  if (sees("clBuildProgram")) return CL_BUILD_PROGRAM_FAILURE;
  if (std::strstr(flags, "HALF_ARITHMETIC") != nullptr && sees("halves"))
    return CL_OUT_OF_HOST_MEMORY;
  return REAL(clBuildProgram)(a, b, c, flags, e, f);
}

__attribute__((visibility("default"))) cl_int clEnqueueNDRangeKernel(cl_command_queue a,
                                                                     cl_kernel b, cl_uint c,
                                                                     const size_t* d,
                                                                     const size_t* e,
                                                                     const size_t* group, WAIT) {
  if (sees("clEnqueueNDRangeKernel")) return CL_OUT_OF_RESOURCES;
  if (exceeds_pretended_sides(group)) return CL_INVALID_WORK_ITEM_SIZE;
  return REAL(clEnqueueNDRangeKernel)(a, b, c, d, e, group, count, events, event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)

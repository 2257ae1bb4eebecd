#pragma once

// The part of OpenCL 1.2 that this backend uses. The library is opened on first use, so Pinnace
// needs none to build or to start.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace pinnace::opencl::cl {

using Status = std::int32_t;
using Uint = std::uint32_t;
using Flags = std::uint64_t;
using Size = std::size_t;

struct Platform;
struct Device;
struct Context;
struct Queue;
struct Buffer;
struct Program;
struct Kernel;
struct Event;

inline constexpr Flags kDeviceCpu = 1 << 1;
inline constexpr Flags kDeviceGpu = 1 << 2;
inline constexpr Flags kDeviceAll = 0xffffffff;
inline constexpr Flags kQueueProfiling = 1 << 1;
inline constexpr Flags kReadWrite = 1 << 0;
inline constexpr Flags kAllocateHostMemory = 1 << 4;
inline constexpr Flags kMapReadWrite = 3;
inline constexpr Flags kInfinityAndNan = 1 << 1;
inline constexpr Flags kRoundToNearest = 1 << 2;
inline constexpr Uint kDedicatedLocalMemory = 1;
inline constexpr std::intptr_t kPlatformProperty = 0x1084;
inline constexpr Status kNoDeviceMemory = -4;
inline constexpr Status kNoHostMemory = -6;

// What may be asked of a platform, a device, a program, a kernel and an event.
inline constexpr Uint kPlatformVersion = 0x0901;
inline constexpr Uint kDeviceType = 0x1000;
inline constexpr Uint kComputeUnits = 0x1002;
inline constexpr Uint kMostGroupSides = 0x1005;
inline constexpr Uint kMostAllocation = 0x1010;
inline constexpr Uint kMostArgumentBytes = 0x1017;
inline constexpr Uint kFloatAbilities = 0x101b;
inline constexpr Uint kGlobalMemory = 0x101f;
inline constexpr Uint kLocalMemoryType = 0x1022;
inline constexpr Uint kLocalMemory = 0x1023;
inline constexpr Uint kLittleEndian = 0x1026;
inline constexpr Uint kAvailable = 0x1027;
inline constexpr Uint kHasCompiler = 0x1028;
inline constexpr Uint kDeviceName = 0x102b;
inline constexpr Uint kDriverVersion = 0x102d;
inline constexpr Uint kProfile = 0x102e;
inline constexpr Uint kDeviceVersion = 0x102f;
inline constexpr Uint kExtensions = 0x1030;
inline constexpr Uint kHalfAbilities = 0x1033;
inline constexpr Uint kUnifiedMemory = 0x1035;
inline constexpr Uint kNativeFloatWidth = 0x103a;
inline constexpr Uint kBinarySizes = 0x1165;
inline constexpr Uint kBinaries = 0x1166;
inline constexpr Uint kBuildLog = 0x1183;
inline constexpr Uint kMostGroupSize = 0x11b0;
inline constexpr Uint kKernelLocalMemory = 0x11b2;
inline constexpr Uint kCommandQueued = 0x1280;
inline constexpr Uint kCommandStart = 0x1282;
inline constexpr Uint kCommandEnd = 0x1283;

// A function's name without "cl", its result, and its parameters. A callback is always null.
#define PINNACE_CL_WAIT Uint, Event* const*, Event**
#define PINNACE_CL_ANSWER Uint, Size, void*, Size*
#define PINNACE_CL_FUNCTIONS(X)                                                                  \
  X(GetPlatformIDs, Status, Uint, Platform**, Uint*)                                             \
  X(GetPlatformInfo, Status, Platform*, PINNACE_CL_ANSWER)                                       \
  X(GetDeviceIDs, Status, Platform*, Flags, Uint, Device**, Uint*)                               \
  X(GetDeviceInfo, Status, Device*, PINNACE_CL_ANSWER)                                           \
  X(CreateContext, Context*, const std::intptr_t*, Uint, Device* const*, void*, void*, Status*)  \
  X(CreateCommandQueue, Queue*, Context*, Device*, Flags, Status*)                               \
  X(ReleaseCommandQueue, Status, Queue*)                                                         \
  X(CreateBuffer, Buffer*, Context*, Flags, Size, void*, Status*)                                \
  X(ReleaseMemObject, Status, Buffer*)                                                           \
  X(CreateProgramWithSource, Program*, Context*, Uint, const char**, const Size*, Status*)       \
  X(CreateProgramWithBinary, Program*, Context*, Uint, Device* const*, const Size*,              \
    const std::byte**, Status*, Status*)                                                         \
  X(BuildProgram, Status, Program*, Uint, Device* const*, const char*, void*, void*)             \
  X(GetProgramInfo, Status, Program*, PINNACE_CL_ANSWER)                                         \
  X(GetProgramBuildInfo, Status, Program*, Device*, PINNACE_CL_ANSWER)                           \
  X(ReleaseProgram, Status, Program*)                                                            \
  X(CreateKernel, Kernel*, Program*, const char*, Status*)                                       \
  X(GetKernelWorkGroupInfo, Status, Kernel*, Device*, PINNACE_CL_ANSWER)                         \
  X(SetKernelArg, Status, Kernel*, Uint, Size, const void*)                                      \
  X(ReleaseKernel, Status, Kernel*)                                                              \
  X(EnqueueNDRangeKernel, Status, Queue*, Kernel*, Uint, const Size*, const Size*, const Size*,  \
    PINNACE_CL_WAIT)                                                                             \
  X(EnqueueReadBuffer, Status, Queue*, Buffer*, Uint, Size, Size, void*, PINNACE_CL_WAIT)        \
  X(EnqueueWriteBuffer, Status, Queue*, Buffer*, Uint, Size, Size, const void*, PINNACE_CL_WAIT) \
  X(EnqueueFillBuffer, Status, Queue*, Buffer*, const void*, Size, Size, Size, PINNACE_CL_WAIT)  \
  X(EnqueueMapBuffer, void*, Queue*, Buffer*, Uint, Flags, Size, Size, PINNACE_CL_WAIT, Status*) \
  X(EnqueueUnmapMemObject, Status, Queue*, Buffer*, void*, PINNACE_CL_WAIT)                      \
  X(Flush, Status, Queue*)                                                                       \
  X(Finish, Status, Queue*)                                                                      \
  X(WaitForEvents, Status, Uint, Event* const*)                                                  \
  X(GetEventProfilingInfo, Status, Event*, PINNACE_CL_ANSWER)                                    \
  X(ReleaseEvent, Status, Event*)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define PINNACE_CL_DECLARE(name, Result, ...) Result (*name)(__VA_ARGS__);
  PINNACE_CL_FUNCTIONS(PINNACE_CL_DECLARE)
#undef PINNACE_CL_DECLARE
};

/// Of libOpenCL, or of the library that PINNACE_OPENCL_LIBRARY names. Fails with `unsupported` if
/// that cannot be used.
const Api& api();

inline bool is_lack_of_memory(Status status) {
  return status == kNoDeviceMemory || status == kNoHostMemory;
}

/// Unless `status` is success, fails with `out_of_memory` or `backend_failed`.
void check(Status status, std::string_view doing);

/// Calls a function that takes a place for its status last, and has `release` end what it makes.
template <class T, class Create, class... Args>
std::shared_ptr<T> create(std::string_view doing, Status (*release)(T*), Create* function,
                          Args... arguments) {
  Status status = 0;
  T* made = function(arguments..., &status);
  check(status, doing);
  return {made, release};
}

/// Asks a question whose answer has a fixed size.
template <class T, class Ask, class... Args>
T ask(Ask* function, Args... arguments) {
  T answer{};
  check(function(arguments..., sizeof answer, &answer, nullptr), "answer a query");
  return answer;
}

template <class Ask, class... Args>
std::string ask_text(Ask* function, Args... arguments) {
  Size size = 0;
  check(function(arguments..., 0, nullptr, &size), "answer a query");
  std::string text(size, '\0');
  check(function(arguments..., size, text.data(), nullptr), "answer a query");
  return text.substr(0, text.find('\0'));
}

}  // namespace pinnace::opencl::cl

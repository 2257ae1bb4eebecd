#include "backends/opencl/device.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "base/errors.hpp"

namespace pinnace::opencl {
namespace {

/// Calls a function that lists handles. A driver with nothing to list returns an error.
template <class T, class List, class... Args>
std::vector<T*> list_handles(List* function, Args... arguments) {
  cl::Uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != 0 || count == 0) return {};
  std::vector<T*> handles(count);
  cl::check(function(arguments..., count, handles.data(), nullptr), "list its devices");
  return handles;
}

bool has_extension(cl::Device* id, std::string_view name) {
  return cl::ask_text(cl::api().GetDeviceInfo, id, cl::kExtensions).find(name) != std::string::npos;
}

/// Otherwise an overflow may stop at the largest finite number, and every sum drift towards zero.
bool rounds_as_the_host(cl::Device* id, cl::Uint abilities) {
  constexpr cl::Flags kNeeded = cl::kInfinityAndNan | cl::kRoundToNearest;
  return (cl::ask<cl::Flags>(cl::api().GetDeviceInfo, id, abilities) & kNeeded) == kNeeded;
}

/// Fails with `unsupported` if the device lacks what all the kernels count on.
void require_abilities(cl::Device* id) {
  auto* const info = cl::api().GetDeviceInfo;
  const auto need = [](bool is_met, std::string_view lack) {
    if (!is_met) fail(ErrorCode::unsupported, "{}", lack);
  };
  need(cl::ask_text(info, id, cl::kDeviceVersion) >= "OpenCL 1.2", "it lacks OpenCL 1.2");
  need(cl::ask<cl::Uint>(info, id, cl::kAvailable) != 0, "it is not available");
  need(cl::ask<cl::Uint>(info, id, cl::kHasCompiler) != 0, "it has no compiler");
  need(cl::ask<cl::Uint>(info, id, cl::kLittleEndian) != 0, "it is big-endian");
  need(rounds_as_the_host(id, cl::kFloatAbilities),
       "its floats lack infinity, or rounding to the nearest");
  need(cl::ask_text(info, id, cl::kProfile) != "EMBEDDED_PROFILE" ||
           has_extension(id, "cles_khr_int64"),
       "it lacks 64-bit integers");
}

std::array<std::size_t, 3> most_group_sides(cl::Device* id) {
  // A device may have more than three dimensions.
  const auto sides =
      cl::ask<std::array<cl::Size, 16>>(cl::api().GetDeviceInfo, id, cl::kMostGroupSides);
  return {sides[0], sides[1], sides[2]};
}

DeviceFacts learn_facts(cl::Platform* platform, cl::Device* id) {
  auto* const info = cl::api().GetDeviceInfo;
  const auto text = [&](cl::Uint what) { return cl::ask_text(info, id, what); };
  const auto number = [&](cl::Uint what) { return cl::ask<cl::Uint>(info, id, what); };
  const auto large = [&](cl::Uint what) { return cl::ask<std::uint64_t>(info, id, what); };
  DeviceFacts facts{
      .platform = platform,
      .id = id,
      .name = text(cl::kDeviceName),
      .version = text(cl::kDeviceVersion),
      .is_gpu = (large(cl::kDeviceType) & cl::kDeviceGpu) != 0,
      .vector_width =
          std::clamp(static_cast<int>(std::bit_floor(number(cl::kNativeFloatWidth))), 4, 16),
      .compute_units = static_cast<int>(number(cl::kComputeUnits)),
      .shares_memory = number(cl::kUnifiedMemory) != 0,
      .has_half_arithmetic =
          has_extension(id, "cl_khr_fp16") && rounds_as_the_host(id, cl::kHalfAbilities),
      .memory_bytes = large(cl::kGlobalMemory),
      // Kernels take offsets in 32 bits.
      .most_buffer_bytes = std::min<std::uint64_t>(large(cl::kMostAllocation), UINT32_MAX),
      .local_memory_bytes = large(cl::kLocalMemory),
      .most_argument_bytes = cl::ask<cl::Size>(info, id, cl::kMostArgumentBytes),
      .most_group_sides = most_group_sides(id)};
  facts.driver =
      fmt::format("{}\n{}\n{}", facts.version, text(cl::kDriverVersion),
                  cl::ask_text(cl::api().GetPlatformInfo, platform, cl::kPlatformVersion));
  if (large(cl::kDeviceType) & cl::kDeviceCpu && !facts.is_gpu) {
    facts.style = Style::cpu;
  } else if (number(cl::kLocalMemoryType) == cl::kDedicatedLocalMemory &&
             facts.name.find("Adreno") == std::string::npos) {
    facts.style = Style::desktop;
  }
  return facts;
}

}  // namespace

std::vector<DeviceFacts> list_devices() {
  // Some drivers set themselves up in the first of these calls, without a lock of their own.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto platforms = list_handles<cl::Platform>(cl::api().GetPlatformIDs);
  if (platforms.empty()) fail(ErrorCode::unsupported, "no OpenCL driver is installed");
  std::vector<DeviceFacts> devices;
  std::vector<std::string> refusals;
  for (cl::Platform* platform : platforms) {
    for (cl::Device* id :
         list_handles<cl::Device>(cl::api().GetDeviceIDs, platform, cl::kDeviceAll)) {
      std::string name = "one with no name";
      try {
        name = cl::ask_text(cl::api().GetDeviceInfo, id, cl::kDeviceName);
        require_abilities(id);
        devices.push_back(learn_facts(platform, id));
      } catch (const Error& error) {  // One broken driver must not hide the others' devices.
        refusals.push_back(fmt::format("{} ({})", name, error.what()));
      }
    }
  }
  if (devices.empty() && !refusals.empty()) {
    fail(ErrorCode::unsupported, "no device can be used: {}", join(refusals));
  }
  if (devices.empty()) {
    fail(ErrorCode::unsupported, "the drivers find no device; this user may lack access to it");
  }
  return devices;
}

std::string describe_devices(const std::vector<DeviceFacts>& devices) {
  std::vector<std::string> parts;
  parts.reserve(devices.size());
  for (const DeviceFacts& each : devices)
    parts.push_back(fmt::format("{}: {}", parts.size(), each.name));
  return join(parts);
}

const DeviceFacts& choose_device(const std::vector<DeviceFacts>& devices, std::string_view choice) {
  const bool is_number = choice.find_first_not_of("0123456789") == std::string_view::npos;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const bool is_chosen = choice.empty() ? devices[i].is_gpu
                           : is_number    ? choice == std::to_string(i)
                                          : devices[i].name.find(choice) != std::string::npos;
    if (is_chosen) return devices[i];
  }
  if (choice.empty()) return devices.front();
  fail(ErrorCode::unsupported, "there is no device '{}'; there are {}", choice,
       describe_devices(devices));
}

}  // namespace pinnace::opencl

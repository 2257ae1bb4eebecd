#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "backends/opencl/api.hpp"

namespace pinnace::opencl {

/// Which variants of the kernels suit a device.
enum class Style {
  cpu,      ///< Wide vectors, and no local memory.
  mobile,   ///< Vectors of four, and no local memory for products.
  desktop,  ///< Vectors of four, and local memory.
};

struct DeviceFacts {
  cl::Platform* platform = nullptr;
  cl::Device* id = nullptr;
  std::string name;
  std::string version;
  std::string driver;  ///< All that identifies the compiler.
  bool is_gpu = false;
  Style style = Style::mobile;
  int vector_width = 4;  ///< Of the processor's registers, for Style::cpu.
  int compute_units = 1;
  bool shares_memory = false;  ///< With the host.
  bool has_half_arithmetic = false;
  std::uint64_t memory_bytes = 0;
  std::uint64_t most_buffer_bytes = 0;
  std::uint64_t local_memory_bytes = 0;
  std::size_t most_argument_bytes = 0;  ///< Of all of a kernel's together.
  std::array<std::size_t, 3> most_group_sides{};
};

/// The devices that suit the kernels. Fails with `unsupported` and the reason if there is none.
std::vector<DeviceFacts> list_devices();

/// Such as "0: Mali-G610, 1: llvmpipe".
std::string describe_devices(const std::vector<DeviceFacts>& devices);

/// By its number or a part of its name. With no choice it is the first GPU, or else the first.
/// Fails with `unsupported` if there is no such device.
const DeviceFacts& choose_device(const std::vector<DeviceFacts>& devices, std::string_view choice);

}  // namespace pinnace::opencl

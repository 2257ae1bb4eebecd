// The one device, which stands for the backends that the options list.
#pragma once

#include <cstdint>
#include <string>

#include "api.hpp"
#include "pinnace/program.hpp"

struct ANeuralNetworksDevice {
  std::string name;
  std::string version;
  std::int32_t type = 0;
  pinnace::CompileOptions options;
};

namespace pinnace::nnapi {

/// Fails with UNAVAILABLE_DEVICE if the options are wrong.
ANeuralNetworksDevice& the_device();

/// Fails unless the list holds that device, once.
void check_devices(const ANeuralNetworksDevice* const* devices, std::uint32_t count);

}  // namespace pinnace::nnapi

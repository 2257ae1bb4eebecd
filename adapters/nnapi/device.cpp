#include "device.hpp"

#include <limits>

#include "failure.hpp"
#include "options.hpp"
#include "pinnace/builder.hpp"
#include "pinnace/version.hpp"

namespace pinnace::nnapi {
namespace {

/// We claim to be neither faster nor slower than Android's own kernels.
constexpr Performance kNeutralPerformance{1, 1};

std::int32_t device_type_for(const std::string& backend) {
  enum : std::int32_t { cpu = 2, gpu = 3, accelerator = 4 };
  if (backend == "cpu" || backend == "reference") return cpu;
  return backend == "opencl" ? gpu : accelerator;
}

/// Otherwise a mistaken name or option would only show as a lack of supported operations.
void try_backends(const CompileOptions& options) {
  ModelBuilder empty;
  empty.output("y", empty.input("x", {}));
  for (const std::string& notice : compile(empty.build(), options).notices()) warn(notice);
}

ANeuralNetworksDevice make_device(const Options& options) {
  require(options.error.empty(), options.error);
  ANeuralNetworksDevice device{options.stands_in_for_armnn ? "arm-armnn-sl" : "pinnace-sl",
                               std::string(version()),
                               device_type_for(options.compile.backends.front()), options.compile};
  device.options.registry = BackendRegistry::discover(options.plugin_folders);
  for (const SkippedFile& skipped : device.options.registry->skipped()) {
    log_line(text("skipped ", skipped.file, ": ", skipped.reason));
  }
  try_backends(device.options);
  return device;
}

/// Nothing, if the options are wrong. It is never destroyed, as its name must outlast the client.
ANeuralNetworksDevice* open_device() {
  try {
    return new ANeuralNetworksDevice(make_device(environment_options()));
  } catch (const std::runtime_error& error) {
    warn(text("the device is unavailable: ", error.what()));
    return nullptr;
  }
}

const ANeuralNetworksDevice& checked(const ANeuralNetworksDevice* device) {
  require(&not_null(device) == &the_device(), "the device belongs to another library");
  return *device;
}

}  // namespace

ANeuralNetworksDevice& the_device() {
  static ANeuralNetworksDevice* const device = open_device();
  if (device == nullptr) fail(Result::unavailable_device, "the options are wrong");
  return *device;
}

void check_devices(const ANeuralNetworksDevice* const* devices, std::uint32_t count) {
  for (const auto* device : array_at(&not_null(devices), count)) checked(device);
  require(count == 1, "there is one device, but ", count, " are listed");
}

int get_cache_file_counts(const ANeuralNetworksDevice* device, std::uint32_t* model_files,
                          std::uint32_t* data_files) {
  return guarded([&] {
    not_null(model_files) = not_null(data_files) = 0;
    checked(device);
  });
}

int get_performance(const ANeuralNetworksDevice* device, std::int32_t kind,
                    Performance* performance) {
  return guarded([&] {
    enum : std::int32_t { relaxed_scalar, relaxed_tensor, branch, loop };
    constexpr float kNever = std::numeric_limits<float>::max();
    checked(device);
    require(relaxed_scalar <= kind && kind <= loop, kind, " is no kind of performance");
    not_null(performance) =
        kind <= relaxed_tensor ? kNeutralPerformance : Performance{kNever, kNever};
  });
}

int visit_operand_performance(const ANeuralNetworksDevice* device, void* context,
                              void (*visit)(OperandPerformance, void*)) {
  return guarded([&] {
    checked(device);
    for (std::int32_t code = 0; OperandCode{code} != OperandCode::model; ++code) {
      not_null(visit)({OperandCode{code}, kNeutralPerformance}, context);
    }
  });
}

int get_extension_count(const ANeuralNetworksDevice* device, std::uint32_t* count) {
  return guarded([&] {
    checked(device);
    not_null(count) = 0;
  });
}

int get_extension_name(const ANeuralNetworksDevice* device, std::uint32_t index,
                       const char** name) {
  return guarded([&] {
    cleared(name);
    checked(device);
    fail(Result::bad_data, "there is no extension ", index);
  });
}

int visit_extension_types(const ANeuralNetworksDevice* device, std::uint32_t index,
                          void* /*context*/, void (*visit)()) {
  return guarded([&] {
    checked(device);
    not_null(visit);
    fail(Result::bad_data, "there is no extension ", index);
  });
}

}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

std::int64_t ANeuralNetworks_getRuntimeFeatureLevel() { return kFeatureLevel; }

// Android's own limits, in nanoseconds. No operation that we support has a loop.
std::uint64_t ANeuralNetworks_getDefaultLoopTimeout() { return 2'000'000'000; }
std::uint64_t ANeuralNetworks_getMaximumLoopTimeout() { return 15'000'000'000; }

int ANeuralNetworks_getDeviceCount(std::uint32_t* count) {
  return guarded([&] {
    not_null(count) = 0;
    the_device();
    *count = 1;
  });
}

int ANeuralNetworks_getDevice(std::uint32_t index, ANeuralNetworksDevice** device) {
  return guarded([&] {
    auto*& found = cleared(device);
    require(index == 0, "there is no device ", index);
    found = &the_device();
  });
}

int ANeuralNetworksDevice_getExtensionSupport(const ANeuralNetworksDevice* device, const char* name,
                                              bool* is_supported) {
  return guarded([&] {
    checked(device);
    not_null(name);
    not_null(is_supported) = false;
  });
}

int ANeuralNetworksDevice_getFeatureLevel(const ANeuralNetworksDevice* device,
                                          std::int64_t* level) {
  return guarded([&] {
    checked(device);
    not_null(level) = kFeatureLevel;
  });
}

int ANeuralNetworksDevice_getName(const ANeuralNetworksDevice* device, const char** name) {
  return guarded([&] { not_null(name) = checked(device).name.c_str(); });
}

int ANeuralNetworksDevice_getType(const ANeuralNetworksDevice* device, std::int32_t* type) {
  return guarded([&] { not_null(type) = checked(device).type; });
}

int ANeuralNetworksDevice_getVersion(const ANeuralNetworksDevice* device, const char** version) {
  return guarded([&] { not_null(version) = checked(device).version.c_str(); });
}

int ANeuralNetworksDevice_wait(const ANeuralNetworksDevice* device) {
  return guarded([&] { checked(device); });
}

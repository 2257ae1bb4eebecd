#include "runtime/registry.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "armnn/Logging.hpp"
#include "backends/discovery.hpp"

namespace armnn::adapter {
namespace {

constexpr std::pair<Compute, const char*> kBuiltIn[] = {
    {Compute::CpuRef, "reference"}, {Compute::CpuAcc, "cpu"}, {Compute::GpuAcc, "opencl"}};

}  // namespace

pinnace::BackendRegistry make_registry(const IRuntime::CreationOptions& options) {
  const std::filesystem::path folder = options.m_DynamicBackendsPath;
  std::error_code ignored;
  if (folder.is_absolute() && std::filesystem::is_directory(folder, ignored)) {
    return discover_backends({folder}, options);
  }
  if (!folder.empty()) {
    ARMNN_LOG(warning)
        << "DynamicBackendsPath is ignored, since it is not the absolute path of a folder: "
        << folder;
  }
  return discover_backends({}, options);
}

std::string backend_name(const BackendId& id) {
  for (const auto& [compute, name] : kBuiltIn) {
    if (id == compute) return name;
  }
  return id.Get();
}

BackendId backend_id(const std::string& name) {
  for (const auto& [compute, built_in] : kBuiltIn) {
    if (name == built_in) return compute;
  }
  return name;
}

}  // namespace armnn::adapter

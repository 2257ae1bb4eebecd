#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "backend_api/options.hpp"
#include "backends/opencl/device.hpp"
#include "base/digest.hpp"

namespace pinnace::opencl {

struct KernelName {
  std::string_view file;
  std::string_view entry;
  std::string definitions;  ///< As flags of the compiler.

  auto operator<=>(const KernelName&) const = default;
};

struct Kernel {
  std::shared_ptr<cl::Kernel> handle;
  std::size_t most_group_size = 0;
  std::uint64_t local_memory_bytes = 0;
  mutable std::mutex mutex;  ///< Its arguments are shared state until it is queued.
};

/// A device's context, and the kernels that have been built for it. It lasts as long as the
/// process, and any number of threads may use it.
class KernelCache {
 public:
  static KernelCache& of(const DeviceFacts& device);

  cl::Context* context() const { return context_; }

  /// A hasher for what holds only for this device, driver and source.
  Hasher begin_key(std::string_view purpose) const;

  /// From memory, from the folder in `options`, or else from source. Fails with `backend_failed`
  /// and the compiler's log.
  const Kernel& kernel(const KernelName& name, const BackendOptions& options);

 private:
  explicit KernelCache(const DeviceFacts& device);

  using Program = std::shared_ptr<cl::Program>;
  void build(cl::Program* program, const KernelName& name) const;
  Program load(const KernelName& name, const Digest& key, const BackendOptions& options) const;
  Program compile(const KernelName& name, const Digest& key, const BackendOptions& options) const;

  DeviceFacts device_;
  cl::Context* context_;
  std::mutex mutex_;
  std::map<KernelName, std::unique_ptr<Kernel>> kernels_;
  std::map<KernelName, std::string> failures_;
};

}  // namespace pinnace::opencl

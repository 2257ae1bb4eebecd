#include "backends/opencl/kernel_cache.hpp"

#include <array>
#include <vector>

#include "backend_api/blob_cache.hpp"
#include "backends/opencl/sources.hpp"
#include "base/errors.hpp"

namespace pinnace::opencl {

KernelCache& KernelCache::of(const DeviceFacts& device) {
  static std::mutex mutex;
  // Never destroyed, since a driver may have shut down by the time that statics are.
  static auto& caches = *new std::map<cl::Device*, std::unique_ptr<KernelCache>>;
  const std::lock_guard lock(mutex);
  std::unique_ptr<KernelCache>& cache = caches[device.id];
  if (!cache)
    cache.reset(new KernelCache(device));  // NOLINT(modernize-make-unique): it is private.
  return *cache;
}

KernelCache::KernelCache(const DeviceFacts& device) : device_(device) {
  const std::array<std::intptr_t, 3> properties{cl::kPlatformProperty,
                                                reinterpret_cast<std::intptr_t>(device.platform)};
  cl::Status status = 0;
  context_ = cl::api().CreateContext(properties.data(), 1, &device.id, nullptr, nullptr, &status);
  cl::check(status, "open the device");
}

Hasher KernelCache::begin_key(std::string_view purpose) const {
  Hasher hasher;
  hasher.add_text(purpose);
  hasher.add_text(device_.name);
  hasher.add_text(device_.driver);
  hasher.add(digest_of_sources());
  return hasher;
}

const Kernel& KernelCache::kernel(const KernelName& name, const BackendOptions& options) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(name); found != kernels_.end()) return *found->second;
  if (failures_.contains(name)) throw Error(ErrorCode::backend_failed, failures_[name]);

  Hasher hasher = begin_key("opencl program 1");
  hasher.add_text(name.file);
  hasher.add_text(name.definitions);
  Program program = load(name, hasher.digest(), options);
  try {
    if (!program) program = compile(name, hasher.digest(), options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::backend_failed) failures_[name] = error.what();
    throw;
  }
  auto kernel = std::make_unique<Kernel>();
  kernel->handle = cl::create("make a kernel", cl::api().ReleaseKernel, cl::api().CreateKernel,
                              program.get(), std::string(name.entry).c_str());
  kernel->most_group_size = cl::ask<cl::Size>(cl::api().GetKernelWorkGroupInfo,
                                              kernel->handle.get(), device_.id, cl::kMostGroupSize);
  kernel->local_memory_bytes = cl::ask<std::uint64_t>(
      cl::api().GetKernelWorkGroupInfo, kernel->handle.get(), device_.id, cl::kKernelLocalMemory);
  return *(kernels_[name] = std::move(kernel));
}

void KernelCache::build(cl::Program* program, const KernelName& name) const {
  // Without -w, some compilers print a count of their warnings.
  const std::string flags = "-cl-std=CL1.2 -w" + name.definitions;
  const cl::Status status =
      cl::api().BuildProgram(program, 1, &device_.id, flags.c_str(), nullptr, nullptr);
  if (status == 0) return;
  // Unlike a fault in the source, this may pass, so it must not be remembered as a failure.
  if (cl::is_lack_of_memory(status)) cl::check(status, "build a kernel");
  std::string log = "the driver gives no log";
  try {
    log = cl::ask_text(cl::api().GetProgramBuildInfo, program, device_.id, cl::kBuildLog);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the build's failure is the cause.
  }
  constexpr std::size_t kLongestLog = 600;
  fail(ErrorCode::backend_failed, "the kernel '{}' does not build, with error {}: {}", name.entry,
       status, log.substr(0, kLongestLog));
}

KernelCache::Program KernelCache::load(const KernelName& name, const Digest& key,
                                       const BackendOptions& options) const try {
  const std::optional<Bytes> binary = options.cache ? options.cache->find(key) : std::nullopt;
  if (!binary) return nullptr;
  const cl::Size size = binary->size();
  const std::byte* data = binary->data();
  Program program =
      cl::create("load a binary", cl::api().ReleaseProgram, cl::api().CreateProgramWithBinary,
                 context_, 1U, &device_.id, &size, &data, nullptr);
  build(program.get(), name);
  return program;
} catch (const Error& error) {
  if (options.notices) {
    options.notices->add(fmt::format("a cached kernel was not used: {}", error.what()));
  }
  return nullptr;
}

KernelCache::Program KernelCache::compile(const KernelName& name, const Digest& key,
                                          const BackendOptions& options) const {
  const std::string source = source_of(name.file);
  const char* text = source.c_str();
  Program program = cl::create("read a kernel", cl::api().ReleaseProgram,
                               cl::api().CreateProgramWithSource, context_, 1U, &text, nullptr);
  build(program.get(), name);
  if (!options.cache) return program;

  // A driver need not have a binary to give.
  cl::Size size = 0;
  cl::api().GetProgramInfo(program.get(), cl::kBinarySizes, sizeof size, &size, nullptr);
  std::vector<std::byte> binary(size);
  std::byte* data = binary.data();
  if (size != 0 && cl::api().GetProgramInfo(program.get(), cl::kBinaries, sizeof data,
                                            static_cast<void*>(&data), nullptr) == 0) {
    options.cache->store(key, binary);
  }
  return program;
}

}  // namespace pinnace::opencl

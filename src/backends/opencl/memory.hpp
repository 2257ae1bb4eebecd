#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "backends/opencl/device.hpp"
#include "memory/device_memory.hpp"

namespace pinnace::opencl {

inline cl::Buffer* handle_of(void* buffer) { return static_cast<cl::Buffer*>(buffer); }

/// A device's buffers, used in the order of one queue. Kernels take offsets, so all have views.
class Memory final : public DeviceMemory {
 public:
  /// `limit` is the most bytes that plans may count on.
  Memory(const DeviceFacts& device, cl::Context* context, cl::Queue* queue, std::uint64_t limit)
      : device_(device), context_(context), queue_(queue), limit_(limit) {}

  Abilities abilities() const override;
  DeviceBuffer allocate(std::size_t size) const override;
  void write(Place to, const void* from, std::size_t size) const override;
  void read(Place from, void* to, std::size_t size) const override;
  void* map(Place place, std::size_t size) const override;
  void unmap(Place place, void* address) const override;
  std::optional<DeviceBuffer> import_range(const HostRange& range) const override;
  void wait() const override;

  /// Fails with `out_of_memory` unless one more buffer of this size would fit beside the constants.
  void check_room(std::uint64_t size) const;

  /// A buffer that counts against the limit for as long as it lasts.
  DeviceBuffer allocate_constant(std::size_t size) const;
  DeviceBuffer upload(std::span<const std::byte> bytes) const;

  /// Queues a write of `value` over a multiple of four bytes.
  void fill(Place place, std::size_t size, std::int32_t value) const;

 private:
  /// Kernels are undefined on a buffer that is still mapped, so no later result can be trusted.
  void check_unmapped() const;

  const DeviceFacts& device_;
  cl::Context* context_;
  cl::Queue* queue_;
  std::uint64_t limit_;
  mutable std::atomic<std::uint64_t> constant_bytes_ = 0;
  mutable std::atomic<cl::Status> unmap_failure_ = 0;
};

}  // namespace pinnace::opencl

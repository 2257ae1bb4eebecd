#include "backends/opencl/memory.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/errors.hpp"

namespace pinnace::opencl {
namespace {

constexpr cl::Uint kBlocking = 1;

}  // namespace

DeviceMemory::Abilities Memory::abilities() const {
  return {.view_alignment = kAlignment, .maps = device_.shares_memory};
}

DeviceBuffer Memory::allocate(std::size_t size) const {
  if (size > device_.most_buffer_bytes) check_room(size);
  const cl::Flags flags = cl::kReadWrite | (device_.shares_memory ? cl::kAllocateHostMemory : 0);
  return cl::create("allocate a buffer", cl::api().ReleaseMemObject, cl::api().CreateBuffer,
                    context_, flags, std::max(size, kAlignment), nullptr);
}

void Memory::write(Place to, const void* from, std::size_t size) const {
  cl::check(cl::api().EnqueueWriteBuffer(queue_, handle_of(to.buffer), kBlocking, to.offset, size,
                                         from, 0, nullptr, nullptr),
            "write a tensor");
}

void Memory::read(Place from, void* to, std::size_t size) const {
  check_unmapped();
  cl::check(cl::api().EnqueueReadBuffer(queue_, handle_of(from.buffer), kBlocking, from.offset,
                                        size, to, 0, nullptr, nullptr),
            "read a tensor");
}

void* Memory::map(Place place, std::size_t size) const {
  check_unmapped();
  cl::Status status = 0;
  void* address =
      cl::api().EnqueueMapBuffer(queue_, handle_of(place.buffer), kBlocking, cl::kMapReadWrite,
                                 place.offset, size, 0, nullptr, nullptr, &status);
  cl::check(status, "map a tensor");
  return address;
}

void Memory::unmap(Place place, void* address) const {
  // A destructor calls this, so whatever next takes results from the device reports a failure.
  const cl::Status status = cl::api().EnqueueUnmapMemObject(queue_, handle_of(place.buffer),
                                                            address, 0, nullptr, nullptr);
  if (status != 0) unmap_failure_ = status;
}

void Memory::check_unmapped() const { cl::check(unmap_failure_, "unmap a tensor"); }

std::optional<DeviceBuffer> Memory::import_range(const HostRange& /*range*/) const {
  return std::nullopt;
}

void Memory::wait() const { cl::check(cl::api().Finish(queue_), "finish its work"); }

void Memory::check_room(std::uint64_t size) const {
  if (size > device_.most_buffer_bytes) {
    fail(ErrorCode::out_of_memory, "it needs a buffer of {} bytes, and the device's largest has {}",
         size, device_.most_buffer_bytes);
  }
  if (constant_bytes_ + size > limit_) {
    fail(ErrorCode::out_of_memory,
         "it needs more than the {} bytes of device memory that it may use", limit_);
  }
}

DeviceBuffer Memory::allocate_constant(std::size_t size) const {
  check_room(size);
  const DeviceBuffer buffer = allocate(size);
  constant_bytes_ += size;
  return {buffer.get(), [this, buffer, size](void* /*handle*/) { constant_bytes_ -= size; }};
}

DeviceBuffer Memory::upload(std::span<const std::byte> bytes) const {
  DeviceBuffer buffer = allocate_constant(bytes.size());
  if (!bytes.empty()) write({buffer.get()}, bytes.data(), bytes.size());
  return buffer;
}

void Memory::fill(Place place, std::size_t size, std::int32_t value) const {
  cl::check(cl::api().EnqueueFillBuffer(queue_, handle_of(place.buffer), &value, sizeof value,
                                        place.offset, size, 0, nullptr, nullptr),
            "fill a buffer");
}

}  // namespace pinnace::opencl

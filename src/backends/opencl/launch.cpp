#include "backends/opencl/launch.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "ops/elements.hpp"

namespace pinnace::opencl {
namespace {

void require_room_for_arguments(const DeviceFacts& device, const Launch& launch) {
  // Each pointer is taken as 64 bits, and aligned.
  constexpr std::size_t kPointer = 8;
  const std::size_t bytes =
      round_up(launch.job.size(), kPointer) +
      launch.arguments.size() * (kPointer + round_up(sizeof(Placed), kPointer));
  if (bytes <= device.most_argument_bytes) return;
  fail(ErrorCode::unsupported,
       "the kernel '{}' takes {} bytes of arguments, and the device passes at most {}",
       launch.name.entry, bytes, device.most_argument_bytes);
}

/// `wanted`, with its sides halved until the device can run it.
std::array<std::size_t, 3> fit_group(std::array<std::size_t, 3> wanted, const DeviceFacts& device,
                                     const Kernel& kernel) {
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    while (wanted[axis] > std::max<std::size_t>(device.most_group_sides[axis], 1))
      wanted[axis] /= 2;
  }
  while (wanted[0] * wanted[1] * wanted[2] > std::max<std::size_t>(kernel.most_group_size, 1)) {
    *std::ranges::max_element(wanted) /= 2;
  }
  return wanted;
}

}  // namespace

Argument argument_of_type(const TensorType& type) {
  const ops::Affine affine = ops::affine_of(type.quantization);
  return {.placed = {.type = static_cast<int>(type.dtype),
                     .scale = affine.scale,
                     .zero = static_cast<float>(affine.zero_point),
                     .size = static_cast<int>(type.shape.element_count())}};
}

std::optional<ReadyLaunch> prepare(const Session& session, Launch launch, const Variant& variant) {
  require_room_for_arguments(session.device, launch);
  launch.name.definitions += variant.definitions;
  const Kernel& kernel = session.kernel(launch.name);
  if (kernel.local_memory_bytes > session.device.local_memory_bytes) return std::nullopt;
  std::array<std::size_t, 3> wanted{};
  std::ranges::copy(variant.group, wanted.begin());
  ReadyLaunch ready{.kernel = &kernel, .group = fit_group(wanted, session.device, kernel)};
  if (variant.needs_whole_group && ready.group != wanted) return std::nullopt;
  for (std::size_t axis = 0; axis < ready.grid.size(); ++axis) {
    ready.grid[axis] = round_up(static_cast<std::size_t>(variant.items[axis]), ready.group[axis]);
  }
  ready.launch = {std::move(launch.name), std::move(launch.job), std::move(launch.arguments)};
  return ready;
}

void enqueue(const Session& session, const ReadyLaunch& ready,
             FunctionRef<Place(const Argument&)> place_of, Event* event) {
  cl::Kernel* kernel = ready.kernel->handle.get();
  cl::Uint index = 0;
  const auto pass = [&](std::size_t size, const void* data) {
    cl::check(cl::api().SetKernelArg(kernel, index++, size, data), "set a kernel's argument");
  };
  const std::lock_guard lock(ready.kernel->mutex);
  pass(ready.launch.job.size(), ready.launch.job.data());
  for (const Argument& argument : ready.launch.arguments) {
    const Place place =
        argument.value == kNoValue ? Place{argument.constant.get()} : place_of(argument);
    Placed placed = argument.placed;
    placed.offset = static_cast<unsigned>(place.offset);
    pass(sizeof place.buffer, static_cast<const void*>(&place.buffer));
    pass(sizeof placed, &placed);
  }
  cl::Event* made = nullptr;
  cl::check(
      cl::api().EnqueueNDRangeKernel(session.queue.get(), kernel, 3, nullptr, ready.grid.data(),
                                     ready.group.data(), 0, nullptr, event ? &made : nullptr),
      "start a kernel");
  if (event != nullptr) *event = {made, cl::api().ReleaseEvent};
}

EventTimes times_of(const Event& event) {
  cl::Event* handle = event.get();
  cl::check(cl::api().WaitForEvents(1, &handle), "run a kernel");
  const auto time = [&](cl::Uint what) {
    return std::chrono::nanoseconds(
        cl::ask<std::int64_t>(cl::api().GetEventProfilingInfo, handle, what));
  };
  return {time(cl::kCommandQueued), time(cl::kCommandStart), time(cl::kCommandEnd)};
}

}  // namespace pinnace::opencl

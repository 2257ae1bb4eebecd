#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <vector>

#include "backends/opencl/session.hpp"
#include "base/function_ref.hpp"
#include "graph/graph.hpp"

namespace pinnace::opencl {

#include "backends/opencl/kernels/jobs.h"

/// A tensor that a kernel takes. The default is an absent one.
struct Argument {
  ValueId value = kNoValue;  ///< For one that each run places.
  DeviceBuffer constant;     ///< For one that has a buffer of its own.
  Placed placed{.type = ABSENT};

  DataType dtype() const { return static_cast<DataType>(placed.type); }
};

/// With no value and no buffer yet.
Argument argument_of_type(const TensorType& type);

/// One way to build and to start a kernel.
struct Variant {
  std::string definitions;
  std::array<std::int64_t, 3> items;  ///< Rounded up to whole groups as it starts.
  std::array<std::int64_t, 3> group;
  bool needs_whole_group = false;  ///< Its items work together, so the group cannot shrink.
};

/// One call of a kernel, whose parameters are its job and then a TENSOR for each argument.
struct Launch {
  KernelName name;  ///< The variant's definitions follow these.
  std::vector<std::byte> job;
  std::vector<Argument> arguments;
  std::vector<Variant> variants;  ///< The likeliest to be fast comes first.
};

/// A launch whose variant has been chosen, and built.
struct ReadyLaunch {
  Launch launch;
  const Kernel* kernel;
  std::array<std::size_t, 3> grid;
  std::array<std::size_t, 3> group;
};

/// Nothing if the variant needs a larger group, or more local memory, than the device has. Fails
/// with `unsupported` if the arguments are too large for it.
std::optional<ReadyLaunch> prepare(const Session& session, Launch launch, const Variant& variant);

using Event = std::shared_ptr<cl::Event>;

/// Queues it, and does not wait. It allocates nothing, unless it is to fill in an `event`.
void enqueue(const Session& session, const ReadyLaunch& ready,
             FunctionRef<Place(const Argument&)> place_of, Event* event = nullptr);

/// By the device's clock.
struct EventTimes {
  std::chrono::nanoseconds queued;
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds end;
};

/// Waits for the event.
EventTimes times_of(const Event& event);

}  // namespace pinnace::opencl

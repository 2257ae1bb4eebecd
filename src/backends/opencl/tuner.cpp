#include "backends/opencl/tuner.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/opencl/tuning_record.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace::opencl {
namespace {

Digest key_of(const Session& session, const Launch& launch) {
  Hasher hasher = session.kernels.begin_key("opencl tuning 1");
  hasher.add_text(launch.name.entry);
  hasher.add_text(launch.name.definitions);
  hasher.add(launch.job);
  for (const Variant& variant : launch.variants) {
    hasher.add_text(variant.definitions);
    hasher.add(std::as_bytes(std::span(variant.items)));
    hasher.add(std::as_bytes(std::span(variant.group)));
  }
  return hasher.digest();
}

/// Tensors of zeros, in place of those that a run would give a launch.
class StandIns {
 public:
  StandIns(const Memory& memory, const Launch& launch) {
    for (const Argument& argument : launch.arguments) {
      if (argument.value == kNoValue) continue;
      const std::size_t size =
          round_up(argument.placed.size * size_of(argument.dtype()) + 1, kAlignment);
      DeviceBuffer& buffer = buffers_[argument.value] = memory.allocate_constant(size);
      memory.fill({buffer.get()}, size, 0);
    }
  }

  Place operator()(const Argument& argument) const { return {buffers_.at(argument.value).get()}; }

 private:
  std::map<ValueId, DeviceBuffer> buffers_;
};

/// A driver may refuse to build one variant, such as the largest tile, and take the others.
std::optional<ReadyLaunch> try_variant(const Session& session, const Launch& launch,
                                       std::size_t index) try {
  return prepare(session, launch, launch.variants[index]);
} catch (const Error&) {
  return std::nullopt;
}

std::uint32_t find_fastest(const Session& session, const Launch& launch) {
  constexpr std::size_t kQuickVariants = 3;
  const bool is_full = session.settings.effort == Effort::full;
  const std::size_t count = std::min(launch.variants.size(), is_full ? SIZE_MAX : kQuickVariants);
  const StandIns tensors(session.memory, launch);
  auto best = std::pair(std::chrono::nanoseconds::max(), std::uint32_t{0});
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::optional<ReadyLaunch> ready = try_variant(session, launch, index);
    // The first run of each also warms the caches and the clock.
    for (int run = 0; ready && run < (is_full ? 5 : 3); ++run) {
      Event event;
      enqueue(session, *ready, tensors, &event);
      const EventTimes times = times_of(event);
      best = std::min(best, {times.end - times.start, index});
    }
  }
  return best.second;
}

std::uint32_t best_variant(const Session& session, const Launch& launch) {
  const Effort effort = session.settings.effort;
  if (launch.variants.size() == 1 || (!session.options.cache && effort == Effort::none)) return 0;
  const Digest key = key_of(session, launch);
  const auto known = find_tuning(session.options, key, launch.variants.size());
  if (known && known->effort >= effort) return known->variant;
  if (effort == Effort::none) return 0;
  const Tuning found{effort, find_fastest(session, launch)};
  store_tuning(session.options, key, found);
  return found.variant;
}

}  // namespace

ReadyLaunch choose_variant(const Session& session, const Launch& launch) {
  if (auto best = try_variant(session, launch, best_variant(session, launch)))
    return std::move(*best);
  for (std::size_t index = 1; index < launch.variants.size(); ++index) {
    if (auto ready = try_variant(session, launch, index)) return std::move(*ready);
  }
  // This fails with the compiler's log, if that is the cause.
  if (auto first = prepare(session, launch, launch.variants.front())) return std::move(*first);
  fail(ErrorCode::unsupported, "the device has too little local memory for the kernel '{}'",
       launch.name.entry);
}

}  // namespace pinnace::opencl

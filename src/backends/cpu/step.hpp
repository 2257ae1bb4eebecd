#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "backend_api/backend.hpp"
#include "memory/layout.hpp"
#include "ops/window.hpp"
#include "passes/fold_activations.hpp"

namespace pinnace::cpu {

/// What a thread's scratch memory still holds from its earlier tasks of the same step.
struct alignas(kAlignment) Held {
  const void* owner;
  std::size_t index;

  /// Returns whether it held something else.
  bool change_to(const void* new_owner, std::size_t new_index) {
    if (owner == new_owner && index == new_index) return false;
    *this = {new_owner, new_index};
    return true;
  }
};

/// The memory that one thread sees while it works on a step.
struct Frame {
  const Buffers& buffers;
  std::span<const Location> values;
  std::byte* scratch;  ///< This thread's own, aligned to a cache line.
  Held& held;

  /// A value of which only some rows exist, and where its first row would then lie.
  struct Window {
    ValueId value = kNoValue;
    std::byte* origin = nullptr;
  };
  Window read_window{};
  Window write_window{};

  const std::byte* read(ValueId id) const {
    if (id == kNoValue) return nullptr;
    if (id == read_window.value) return read_window.origin;
    return static_cast<const std::byte*>(values[id].read(buffers));
  }
  std::byte* write(ValueId id) const {
    if (id == write_window.value) return write_window.origin;
    return static_cast<std::byte*>(values[id].write(buffers));
  }
};

/// Another way to run a step whose input and output are images [batch, height, width, channels].
struct RowWork {
  ValueId input = kNoValue;
  ops::WindowAxis y;
  std::size_t weight_bytes = 0;

  /// Makes the rows [first, end), which count through the batch but lie in one image. It reads no
  /// row of the input but those under their windows.
  std::function<void(const Frame&, std::size_t first, std::size_t end)> run;
};

/// A node, or a fused chain of them, as a loop over units of work that any thread may take.
struct Step {
  /// `info`, with the facts of the chain. Few plans are ever asked for those.
  StepInfo describe(const Graph& graph) const;

  StepInfo info;
  passes::Chain chain;
  StepMemory memory;  ///< Its scratch is that of one thread.
  std::size_t units = 0;
  double cycles = 0;  ///< A rough cost on one core, which decides how finely the loop is shared.

  /// Does the units [first, end).
  std::function<void(const Frame&, std::size_t first, std::size_t end)> run;

  std::optional<RowWork> by_rows;
};

}  // namespace pinnace::cpu

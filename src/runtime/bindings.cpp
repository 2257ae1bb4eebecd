#include "runtime/bindings.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "graph/type_check.hpp"

namespace pinnace {
namespace {

std::uintptr_t address_of(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

void check_count(std::string_view what, std::size_t expected, std::size_t given) {
  if (given == expected) return;
  fail(ErrorCode::invalid_argument, "expected {} {}{}, but got {}", expected, what,
       expected == 1 ? "" : "s", given);
}

}  // namespace

std::string Bindings::Port::describe() const {
  return fmt::format("{} '{}'", is_output ? "output" : "input", info->name);
}

void Bindings::Port::check(const TensorView& given, const Shape& expected) const {
  if (given.dtype == info->type.dtype && fits(given.shape, expected)) return;
  fail(ErrorCode::invalid_argument, "{}: expected {}{}, but got {}{}", describe(), info->type.dtype,
       expected, given.dtype, given.shape);
}

bool Bindings::Port::needs_staging(const void* data) const {
  return data == nullptr || (address_of(data) & (size_of(info->type.dtype) - 1)) != 0;
}

Bindings::Bindings(const Model& model)
    : input_pointers_(model.inputs().size()), output_pointers_(model.outputs().size()) {
  for (const TensorInfo& info : model.inputs()) inputs_.push_back({&info, false});
  for (const TensorInfo& info : model.outputs()) outputs_.push_back({&info, true});
  ranges_.reserve(inputs_.size() + outputs_.size());
  shared_.reserve(inputs_.size());
}

void Bindings::check_inputs(std::span<const TensorView> inputs) const {
  check_count("input", inputs_.size(), inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs_[i].check(inputs[i], inputs_[i].info->type.shape);
  }
}

void Bindings::check_input_shapes(std::span<const Shape> shapes) const {
  check_count("input", inputs_.size(), shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const TensorType& type = inputs_[i].info->type;
    inputs_[i].check({type.dtype, shapes[i]}, type.shape);
    with_context([&] { return inputs_[i].describe(); }, [&] { byte_size(type.dtype, shapes[i]); });
  }
}

std::size_t Bindings::resize(std::span<Port> ports, std::span<const Shape> shapes,
                             std::size_t start) {
  std::size_t end = round_up(start, kAlignment);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    Port& port = ports[i];
    port.shape = shapes[i];
    port.bytes = byte_size(port.info->type.dtype, port.shape);
    port.staging_offset = end;
    if (size_of(port.info->type.dtype) == 1) continue;
    if (__builtin_add_overflow(end, round_up(port.bytes, kAlignment), &end)) throw std::bad_alloc();
  }
  return end;
}

std::size_t Bindings::resize_inputs(std::span<const Shape> shapes, std::size_t start) {
  return resize(inputs_, shapes, start);
}

std::size_t Bindings::resize_outputs(std::span<const Shape> shapes, std::size_t start) {
  return resize(outputs_, shapes, start);
}

void Bindings::add_range(const Port& port, const void* data) {
  if (port.bytes == 0) return;
  if (data == nullptr) fail(ErrorCode::invalid_argument, "{}: its data is null", port.describe());
  ranges_.push_back({address_of(data), &port});
}

std::span<const void* const> Bindings::bind_inputs(std::span<const TensorView> inputs,
                                                   std::byte* arena) {
  ranges_.clear();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = inputs_[i];
    const void* data = inputs[i].data;
    add_range(port, data);
    if (port.needs_staging(data)) {
      std::copy_n(static_cast<const std::byte*>(data), port.bytes, arena + port.staging_offset);
      data = arena + port.staging_offset;
    }
    input_pointers_[i] = data;
  }
  return input_pointers_;
}

void Bindings::check_outputs(std::span<const MutableTensorView> outputs) {
  check_count("output", outputs_.size(), outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs_[i].check(outputs[i], outputs_[i].shape);
    add_range(outputs_[i], outputs[i].data);
  }
  check_overlaps();
}

std::span<void* const> Bindings::bind_outputs(std::span<const MutableTensorView> outputs,
                                              std::byte* arena) {
  check_outputs(outputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    void* data = outputs[i].data;
    output_pointers_[i] =
        outputs_[i].needs_staging(data) ? arena + outputs_[i].staging_offset : data;
  }
  return output_pointers_;
}

void Bindings::finish(std::span<const MutableTensorView> outputs) const {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (output_pointers_[i] == outputs[i].data || outputs_[i].bytes == 0) continue;
    std::memcpy(outputs[i].data, output_pointers_[i], outputs_[i].bytes);
  }
}

void Bindings::set_aside_inputs(FunctionRef<bool(std::size_t, std::size_t)> may_share,
                                GrowingBuffer& spare) {
  std::erase_if(shared_, [&](SharedBuffer pair) { return may_share(pair.input, pair.output); });
  if (shared_.empty()) return;
  const auto room_for = [&](SharedBuffer pair) {
    return round_up(inputs_[pair.input].bytes, kAlignment);
  };
  std::size_t total = 0;
  for (const SharedBuffer pair : shared_) {
    if (__builtin_add_overflow(total, room_for(pair), &total)) throw std::bad_alloc();
  }
  std::byte* copy = spare.reserve(total);
  for (const SharedBuffer pair : shared_) {
    std::memcpy(copy, input_pointers_[pair.input], inputs_[pair.input].bytes);
    input_pointers_[pair.input] = std::exchange(copy, copy + room_for(pair));
  }
}

void Bindings::check_overlaps() {
  // An output comes before the inputs that have its very bytes, and stands for them.
  std::ranges::sort(ranges_, {}, [](const Range& range) {
    return std::tuple(range.begin, range.end(), !range.port->is_output);
  });
  shared_.clear();
  // Until a clash only inputs overlap, so a range can clash only if it meets the furthest so far.
  const Range* furthest = nullptr;
  for (const Range& range : ranges_) {
    if (furthest == nullptr || range.begin >= furthest->end()) {
      furthest = &range;
    } else if (!range.port->is_output && !furthest->port->is_output) {
      if (range.end() > furthest->end()) furthest = &range;
    } else if (!range.port->is_output && range.begin == furthest->begin &&
               range.end() == furthest->end()) {
      shared_.push_back({static_cast<std::size_t>(range.port - inputs_.data()),
                         static_cast<std::size_t>(furthest->port - outputs_.data())});
    } else {
      fail(ErrorCode::invalid_argument, "the buffers of {} and {} overlap",
           furthest->port->describe(), range.port->describe());
    }
  }
}

}  // namespace pinnace

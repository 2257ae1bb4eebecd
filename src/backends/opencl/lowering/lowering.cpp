#include "backends/opencl/lowering/lowering.hpp"

#include <algorithm>
#include <utility>

#include "backends/opencl/tuner.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace::opencl {

int narrow(std::int64_t value) {
  // So that a sum of two, or a size in bytes that is rounded up, still fits.
  constexpr std::int64_t kLargest = (1 << 30) - 1;
  if (value > kLargest || value < -kLargest) {
    fail(ErrorCode::unsupported, "a size of {} is past its kernels' limit of {}", value, kLargest);
  }
  return static_cast<int>(value);
}

std::string define(std::string_view name, std::int64_t value) {
  return fmt::format(" -D{}={}", name, value);
}

Lowering::Lowering(const Session& owner, const Graph& source, const passes::Chain& nodes,
                   std::size_t step_index, Constants& constants, std::vector<Value>& scratch)
    : session(owner),
      graph(source),
      chain(nodes),
      step_index_(step_index),
      constants_(constants),
      scratch_(scratch),
      operands_(graph.operands(node())) {
  narrow(static_cast<std::int64_t>(byte_size(output_type())));
  step_.memory.writes = {chain.back()->outputs.front()};
}

bool Lowering::is_constant(ValueId id) const {
  // An input that sets a shape has its elements too, but only for this plan.
  return id < graph.values.size() && graph.values[id].is_constant() &&
         std::ranges::count(graph.inputs, id) == 0;
}

Argument Lowering::tensor(ValueId id) {
  if (id == kNoValue) return {};
  const Value& value = graph.values[id];
  narrow(static_cast<std::int64_t>(byte_size(value.type)));
  Argument argument = argument_of_type(value.type);
  if (is_constant(id)) {
    argument.constant =
        shared_constant(id, {}, [&] { return session.memory.upload(value.constant.span()); });
  } else {
    argument.value = id;
    step_.memory.reads.push_back(id);
  }
  return argument;
}

Argument Lowering::output() const {
  Argument argument = argument_of_type(output_type());
  argument.value = step_.memory.writes.front();
  return argument;
}

Argument Lowering::fault_flag() const {
  return {
      .value = kFaultFlag,
      .placed = {.type = static_cast<int>(DataType::int32), .size = static_cast<int>(step_index_)}};
}

Argument Lowering::overflow_flag(const Argument& y) const {
  return session.options.reduced_precision && y.dtype() == DataType::float16 ? fault_flag()
                                                                             : Argument{};
}

Argument Lowering::scratch(const TensorType& type) {
  narrow(
      checked_multiply(type.shape.element_count(), static_cast<std::int64_t>(size_of(type.dtype))));
  Argument argument = argument_of_type(type);
  argument.value = static_cast<ValueId>(graph.values.size() + scratch_.size());
  scratch_.push_back({.type = type});
  step_.memory.writes.push_back(argument.value);
  return argument;
}

Argument Lowering::table(const TensorType& type, std::span<const std::byte> bytes) const {
  Argument argument = argument_of_type(type);
  argument.constant = session.memory.upload(bytes);
  return argument;
}

DeviceBuffer Lowering::shared_constant(ValueId id, std::vector<std::int64_t> layout,
                                       FunctionRef<DeviceBuffer()> make) {
  DeviceBuffer& buffer = constants_[{id, std::move(layout)}];
  if (!buffer) buffer = make();
  return buffer;
}

Launch Lowering::describe_bytes(KernelName name, std::span<const std::byte> job,
                                std::initializer_list<NamedArgument> arguments,
                                const std::optional<std::string>& specialization) const {
  name.definitions = define("WIDTH", session.width());
  if (specialization) name.definitions += define("SPECIALIZED", 1) + *specialization;
  Launch described{std::move(name), {job.begin(), job.end()}};
  for (const auto& [parameter, argument] : arguments) {
    described.arguments.push_back(argument);
    if (!specialization) continue;
    described.name.definitions += define(fmt::format("{}_TYPE", parameter), argument.placed.type);
  }
  return described;
}

Variant Lowering::in_a_row(std::int64_t items) const {
  return {.items = {narrow(items), 1, 1},
          .group = {session.style == Style::desktop ? 128 : 64, 1, 1}};
}

void Lowering::launch(Launch described, std::vector<Variant> variants) {
  if (std::ranges::count(variants.front().items, 0) != 0) return;
  described.variants = std::move(variants);
  step_.launches.push_back(choose_variant(session, described));
}

Step Lowering::finish() {
  std::vector<std::string_view> kernels;
  for (const ReadyLaunch& ready : step_.launches) {
    const std::string_view entry = ready.launch.name.entry;
    if (std::ranges::count(kernels, entry) == 0) kernels.push_back(entry);
  }
  step_.info = {.kernel = join(kernels, " + "),
                .multiply_adds = node().op.multiply_adds(operands(), output_type())};
  step_.info.describe_nodes(graph, chain);
  return std::move(step_);
}

}  // namespace pinnace::opencl

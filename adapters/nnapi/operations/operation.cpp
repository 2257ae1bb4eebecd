#include "operation.hpp"

#include <algorithm>
#include <utility>

#include "../failure.hpp"

namespace pinnace::nnapi {
namespace {

/// REVERSE, which came with feature level 7.
constexpr std::int32_t kLastOperationCode = 105;

OperationKinds list_kinds() {
  OperationKinds kinds;
  for (const auto group : {elementwise_kinds, image_kinds, movement_kinds, product_kinds,
                           recurrent_kinds, reduction_kinds}) {
    for (OperationKind& kind : group()) kinds.push_back(std::move(kind));
  }
  return kinds;
}

const OperationKind* find_kind(std::int32_t code) {
  // Never destroyed, as a model may outlive main.
  static const OperationKinds& kinds = *new OperationKinds(list_kinds());
  const auto found = std::ranges::find(kinds, code, &OperationKind::code);
  return found == kinds.end() ? nullptr : &*found;
}

std::vector<OperandCode> codes_of(const OperandIds& ids, const std::vector<Operand>& operands) {
  std::vector<OperandCode> codes;
  codes.reserve(ids.size());
  for (const std::uint32_t id : ids) codes.push_back(operands[id].type.code);
  return codes;
}

/// The slot of each input.
std::vector<Slot> match_form(const Operation& operation, const std::vector<Operand>& operands) {
  const OperationKind& kind = *operation.kind;
  const std::vector<OperandCode> inputs = codes_of(operation.inputs, operands);
  const std::vector<OperandCode> outputs = codes_of(operation.outputs, operands);
  const bool starts_with_list = kind.inputs.front().all.front().kind == Slot::Kind::list;
  const OperandCode leading = starts_with_list ? outputs.front() : inputs.front();
  require((kind.types & only(leading)) != 0, kind.name, " takes no tensor of type ",
          static_cast<int>(leading));
  require(match(kind.outputs, leading, outputs).has_value(), "the outputs of ", kind.name,
          " have the wrong number or types");
  for (const Slots& form : kind.inputs) {
    if (auto slots = match(form, leading, inputs)) return std::move(*slots);
  }
  fail(Result::bad_data, "the inputs of ", kind.name, " have the wrong number or types");
}

}  // namespace

Lowering with(void (*lower)(Layer&, const char*), const char* argument) {
  return [=](Layer& layer) { lower(layer, argument); };
}

Operation Operation::checked(std::size_t position, std::int32_t code, OperandIds inputs,
                             OperandIds outputs, const std::vector<Operand>& operands) {
  require(0 <= code && code <= kLastOperationCode, code, " is no operation");
  require(!inputs.empty() && !outputs.empty(), "an operation needs an input and an output");
  const OperationKind* kind = find_kind(code);
  const std::string name = kind == nullptr ? text("operation ", code) : std::string(kind->name);
  Operation operation{position, text('#', position, ' ', name), kind, std::move(inputs),
                      std::move(outputs)};
  if (kind == nullptr) return operation;
  const std::vector<Slot> slots = match_form(operation, operands);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const std::uint32_t id = operation.inputs[i];
    if (slots[i].kind == Slot::Kind::list || operands[id].type.is_scalar())
      operation.parameters.push_back(id);
  }
  return operation;
}

}  // namespace pinnace::nnapi

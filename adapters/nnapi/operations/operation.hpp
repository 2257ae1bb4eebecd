// The kinds of operation that we support, and an operation of a model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "../operand.hpp"
#include "signature.hpp"

namespace pinnace::nnapi {

class Layer;

using OperandIds = std::vector<std::uint32_t>;
using Lowering = std::function<void(Layer&)>;

struct OperationKind {
  std::int32_t code;
  std::string_view name;
  TypeSet types;  ///< Of the leading tensor: input 0, or output 0 if that input is a parameter.
  std::vector<Slots> inputs;  ///< Each of its forms.
  Slots outputs;
  Lowering lower;
};

using OperationKinds = std::vector<OperationKind>;

/// For a lowering that several kinds share.
Lowering with(void (*lower)(Layer&, const char*), const char* argument);

OperationKinds elementwise_kinds();
OperationKinds image_kinds();
OperationKinds movement_kinds();
OperationKinds product_kinds();
OperationKinds recurrent_kinds();
OperationKinds reduction_kinds();

struct Operation {
  /// Fails if NNAPI has no such code, or if it is one of ours and the operands' types do not fit.
  static Operation checked(std::size_t position, std::int32_t code, OperandIds inputs,
                           OperandIds outputs, const std::vector<Operand>& operands);

  std::size_t position = 0;             ///< In the order in which the client added them.
  std::string name;                     ///< Such as "#3 ADD", of which no other's is a part.
  const OperationKind* kind = nullptr;  ///< Null unless we support it.
  OperandIds inputs;
  OperandIds outputs;
  OperandIds parameters;  ///< The inputs whose values the lowering reads.
};

}  // namespace pinnace::nnapi

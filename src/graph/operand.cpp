#include "graph/operand.hpp"

namespace pinnace {

std::int64_t Operand::integer(std::size_t index) const {
  return dtype() == DataType::int64 ? as<std::int64_t>()[index] : as<std::int32_t>()[index];
}

}  // namespace pinnace

#include "pinnace/version.hpp"

namespace pinnace {

std::string_view version() noexcept { return PINNACE_VERSION; }

}  // namespace pinnace

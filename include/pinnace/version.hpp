#pragma once

#include <string_view>

#include "pinnace/export.hpp"

namespace pinnace {

/// The version of the library in use, as "major.minor.patch".
PINNACE_API std::string_view version() noexcept;

}  // namespace pinnace

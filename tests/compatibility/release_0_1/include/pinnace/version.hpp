#pragma once
#include <string_view>
#include "pinnace/export.hpp"
namespace pinnace {
PINNACE_API std::string_view version() noexcept;
}

#pragma once

#include <filesystem>
#include <span>

#include "base/bytes.hpp"

namespace pinnace {

/// Makes `path` a file of `pieces`, or else leaves all as it was. An old file keeps its permissions
/// and the symbolic links to it, and whoever has it mapped keeps its old bytes. Fails with
/// `unwritable_file` and the cause; the caller adds the path.
void replace_file(const std::filesystem::path& path, std::span<const Bytes> pieces);

}  // namespace pinnace

#pragma once

#include <filesystem>

#include "base/bytes.hpp"

namespace pinnace {

/// Maps a regular file for reading. Fails with `unreadable_file` and the cause; the caller adds the
/// path.
Bytes map_file(const std::filesystem::path& path);

}  // namespace pinnace

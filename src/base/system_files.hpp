#pragma once

// What Linux says of the machine in /proc and /sys. Tests put a `root` before those paths.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pinnace {

/// The numbers that a file starts with. A missing file has none.
std::vector<std::int64_t> read_numbers(const std::string& path);

/// The folders of the process's control group for `controller`, and of the groups above it.
std::vector<std::string> control_groups(std::string_view controller, const std::string& root);

/// The bytes of memory that the machine has, or that a control group allows if that is less.
std::uint64_t find_usable_memory(const std::string& root);

}  // namespace pinnace

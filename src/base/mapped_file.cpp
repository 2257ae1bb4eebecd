#include "base/mapped_file.hpp"

#include "base/regular_file.hpp"

namespace pinnace {

Bytes map_file(const std::filesystem::path& path) { return RegularFile(path).map(); }

}  // namespace pinnace

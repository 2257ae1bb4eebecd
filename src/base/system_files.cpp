#include "base/system_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace pinnace {

std::vector<std::int64_t> read_numbers(const std::string& path) {
  std::vector<std::int64_t> numbers;
  std::ifstream file(path);
  for (std::int64_t number = 0; file >> number;) numbers.push_back(number);
  return numbers;
}

std::vector<std::string> control_groups(std::string_view controller, const std::string& root) {
  std::vector<std::string> folders;
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    std::string mount = root + "/sys/fs/cgroup";
    if (!controllers.empty()) {  // Version 1 has a tree for each controller.
      const std::string listed = fmt::format(",{},", controllers);
      if (listed.find(fmt::format(",{},", controller)) == std::string::npos) continue;
      mount += fmt::format("/{}", controller);
    }
    path += '/';
    for (std::size_t end = path.find('/'); end != std::string::npos;
         end = path.find('/', end + 1)) {
      folders.push_back(mount + path.substr(0, end));
    }
  }
  return folders;
}

std::uint64_t find_usable_memory(const std::string& root) {
  std::uint64_t bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                        static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  for (const std::string& folder : control_groups("memory", root)) {
    // Where there is no limit, version 2 has "max" and version 1 a vast number.
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      for (const std::int64_t limit : read_numbers(folder + file)) {
        bytes = std::min(bytes, static_cast<std::uint64_t>(limit));
      }
    }
  }
  return bytes;
}

}  // namespace pinnace

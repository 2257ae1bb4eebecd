#include <algorithm>

#include "commands.hpp"
#include "json.hpp"
#include "text.hpp"

namespace pinnace::cli {

std::string list_backends(const Arguments& arguments) {
  const std::vector<BackendInfo> known = backends();
  for (const std::string& name : arguments.compile.backends) {
    if (std::ranges::count(known, name, &BackendInfo::name) == 0) {
      fail("unknown backend '{}'; 'pinnace backends' lists them", name);
    }
  }
  if (arguments.json) return backends_json(known);

  std::vector<Row> rows;
  rows.reserve(known.size());
  for (const auto& [name, available, description] : known) {
    rows.push_back({name, available ? "available" : "unavailable", description});
  }
  return table("<<<", rows);
}

}  // namespace pinnace::cli

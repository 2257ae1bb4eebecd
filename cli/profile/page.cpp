#include <algorithm>
#include <string_view>

#include "../json.hpp"
#include "report.hpp"

namespace pinnace::cli {
namespace {

struct PagePart {
  std::string_view name;
  std::string_view text;
};

constexpr PagePart kPageParts[] = {
#include "profile_page_parts.inc"
};

std::string_view page_part(std::string_view name) {
  return std::ranges::find(kPageParts, name, &PagePart::name)->text;
}

/// In JSON, '<' stands only in strings, where an escape means the same and ends no element.
std::string for_script_element(std::string_view json) {
  std::string safe;
  for (const char each : json) each == '<' ? safe.append("\\u003c") : safe.append(1, each);
  return safe;
}

}  // namespace

std::string profile_page(const ProfileReport& report) {
  std::string page(page_part("page"));
  page.append("<style>\n").append(page_part("style")).append("</style>\n");
  page.append(R"(<script type="application/json" id="report">)");
  page.append(for_script_element(profile_json(report))).append("</script>\n<script>\n");
  for (const char* script : {"elements", "graph", "roofline", "arena", "tables", "main"}) {
    page.append(page_part(script));
  }
  return page.append("</script>\n");
}

}  // namespace pinnace::cli

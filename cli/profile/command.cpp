#include "../commands.hpp"
#include "../json.hpp"
#include "files.hpp"
#include "report.hpp"

namespace pinnace::cli {

std::string profile_model(const Arguments& arguments) {
  const ProfileReport report = measure_profile(arguments);
  if (arguments.html) write_file(*arguments.html, profile_page(report));
  return arguments.json ? profile_json(report) : profile_text(report);
}

}  // namespace pinnace::cli

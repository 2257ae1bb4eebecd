#include "commands.hpp"
#include "load.hpp"
#include "text.hpp"

namespace pinnace::cli {

std::string precompile_model(const Arguments& arguments) {
  const std::size_t count = precompile(
      choose_model(Model::load(arguments.model, arguments.limits), arguments), arguments.compile);
  if (count == 0) {
    fail("nothing was cached: no node is on a backend that saves blobs, among {}",
         join(arguments.compile.backends));
  }
  return fmt::format("{} cached\n", counted(count, "partition"));
}

}  // namespace pinnace::cli

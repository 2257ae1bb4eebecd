#include "commands.hpp"
#include "load.hpp"

namespace pinnace::cli {

std::string convert_model(const Arguments& arguments) {
  choose_model(Model::load(arguments.model, arguments.limits), arguments).save(arguments.converted);
  return "";
}

}  // namespace pinnace::cli

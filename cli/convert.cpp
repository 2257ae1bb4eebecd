#include "commands.hpp"
#include "pinnace/model.hpp"

namespace pinnace::cli {

std::string convert_model(const Arguments& arguments) {
  Model::load(arguments.model).save(arguments.converted);
  return "";
}

}  // namespace pinnace::cli

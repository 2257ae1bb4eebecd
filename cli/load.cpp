#include "load.hpp"

#include "input_shapes.hpp"

namespace pinnace::cli {

Model choose_model(const Model& file, const Arguments& arguments) {
  const Model model = arguments.signature ? file.signature(*arguments.signature) : file;
  return arguments.input_shapes.empty() ? model : with_input_shapes(model, arguments.input_shapes);
}

Program compile_model(const Model& file, const Arguments& arguments) {
  return compile(choose_model(file, arguments), arguments.compile);
}

}  // namespace pinnace::cli

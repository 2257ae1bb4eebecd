#include "input_shapes.hpp"

#include <algorithm>
#include <sstream>

#include "text.hpp"

namespace pinnace::cli {

Shape parse_sizes(const std::string& text) {
  Shape shape;
  std::istringstream list(text);
  for (std::string part; std::getline(list, part, ',');) {
    const std::int64_t size = parse_number<std::int64_t>(part).value_or(-1);
    if (size < 0) fail("'{}' is not a size; a shape is written as 1,224,224,3", part);
    shape.push_back(size);
  }
  return shape;
}

std::size_t index_of(const std::vector<TensorInfo>& tensors, std::string_view name,
                     std::string_view kind) {
  const auto found = std::ranges::find(tensors, name, &TensorInfo::name);
  if (found != tensors.end()) return found - tensors.begin();
  std::vector<std::string> names;
  names.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) names.push_back(fmt::format("'{}'", tensor.name));
  fail("the model has no {} '{}'; it has {}", kind, name, names.empty() ? "none" : join(names));
}

Model with_input_shapes(const Model& model, const std::vector<std::string>& words) {
  std::vector<Shape> shapes;
  for (const TensorInfo& input : model.inputs()) shapes.push_back(input.type.shape);
  std::vector<bool> is_given(shapes.size());
  for (std::size_t position = 0; position < words.size(); ++position) {
    const std::string& word = words[position];
    with_context("--input-shape " + word, [&] {
      const std::size_t equals = word.rfind('=');
      const bool is_named = equals != std::string::npos;
      const std::size_t index =
          is_named ? index_of(model.inputs(), word.substr(0, equals), "input") : position;
      if (index >= shapes.size()) fail("the model has {}", counted(shapes.size(), "input"));
      if (is_given[index]) fail("input '{}' is given twice", model.inputs()[index].name);
      is_given[index] = true;
      shapes[index] = parse_sizes(is_named ? word.substr(equals + 1) : word);
    });
  }
  return model.with_input_shapes(shapes);
}

}  // namespace pinnace::cli

#include "named_ports.hpp"

#include <algorithm>
#include <numeric>

#include "input_shapes.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {

std::vector<std::size_t> positions_of(const std::vector<TensorInfo>& ports,
                                      const std::vector<std::string>& names,
                                      std::string_view kind) {
  std::vector<std::size_t> positions(names.empty() ? ports.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) cli::fail("{} '{}' is named twice", kind, name);
    positions.push_back(cli::index_of(ports, name, kind));
  }
  return positions;
}

Model with_shapes(const Model& model, const std::vector<std::string>& names,
                  const std::vector<std::string>& shapes) {
  const std::vector<std::size_t> positions = positions_of(model.inputs(), names, "input");
  if (shapes.empty()) return model;
  if (shapes.size() != positions.size()) {
    cli::fail("--input-tensor-shape gives {} for {}", cli::counted(shapes.size(), "shape"),
              cli::counted(positions.size(), "input"));
  }
  std::vector<Shape> all(model.inputs().size());
  std::ranges::transform(model.inputs(), all.begin(), &TensorInfo::default_shape);
  for (std::size_t i = 0; i < shapes.size(); ++i) all[positions[i]] = cli::parse_sizes(shapes[i]);
  return model.with_input_shapes(all);
}

}  // namespace pinnace::armnn_tools

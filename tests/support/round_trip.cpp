#include "support/round_trip.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "formats/native/export.hpp"
#include "formats/native/import.hpp"

namespace pinnace::test {
namespace {

/// A module as text, with a line for each part, so that a failure shows what differs.
class Listing {
 public:
  explicit Listing(const Module& module) {
    add(module.main);
    for (const EntryPoint& signature : module.signatures) add(signature);
    for (const Value& variable : module.variables) add(variable);
  }

  const std::string& text() const { return text_; }

 private:
  void add(const EntryPoint& entry) {
    text_ += fmt::format("entry '{}' from '{}' to '{}'\n", entry.name, join(entry.input_names),
                         join(entry.output_names));
    for (const Shape& shape : entry.default_input_shapes) text_ += to_string(shape) + '\n';
    add(*entry.graph);
  }

  void add(const Graph& graph) {
    const auto index = std::ranges::find(graphs_, &graph) - graphs_.begin();
    text_ += fmt::format("graph {} from {} to {}\n", index, graph.inputs, graph.outputs);
    if (index != std::ssize(graphs_)) return;
    graphs_.push_back(&graph);
    for (const Value& value : graph.values) add(value);
    for (const Node& node : graph.nodes) {
      text_ += fmt::format("{} from {} to {}\n", node.describe(), node.inputs, node.outputs);
      for (const Attribute& attribute : node.op.attributes()) text_ += spell(attribute) + '\n';
      for (const Body& body : node.bodies) add(*body);
    }
  }

  void add(const Value& value) {
    const auto& [scales, zero_points, axis] = value.type.quantization;
    text_ += fmt::format("'{}' {} {} {} {}", value.name, value.type, scales, zero_points, axis);
    if (value.is_constant()) {
      text_ += " = ";
      text_.append(reinterpret_cast<const char*>(value.constant.data()), value.constant.size());
    }
    text_ += '\n';
  }

  std::vector<const Graph*> graphs_;
  std::string text_;
};

}  // namespace

Module module_of(Graph graph) {
  EntryPoint entry;
  for (const ValueId id : graph.inputs) {
    entry.input_names.push_back(fmt::format("x{}", entry.input_names.size()));
    Shape& shape = entry.default_input_shapes.emplace_back();
    for (const std::int64_t size : graph.type(id).shape) shape.push_back(std::abs(size));
  }
  while (entry.output_names.size() < graph.outputs.size()) {
    entry.output_names.push_back(fmt::format("y{}", entry.output_names.size()));
  }
  entry.graph = std::make_shared<const Graph>(std::move(graph));
  return {std::move(entry)};
}

std::string spell(const Attribute& attribute) {
  const auto* real = std::get_if<double>(&attribute.value);
  if (real != nullptr && std::isnan(*real)) {
    return fmt::format("{}=nan:{:x}", attribute.name, std::bit_cast<std::uint64_t>(*real));
  }
  const auto spell_as = [&](const auto& value) {
    return fmt::format("{}={}", attribute.name, value);
  };
  return std::visit(spell_as, attribute.value);
}

Bytes joined(const std::vector<Bytes>& pieces) {
  std::vector<std::byte> file;
  for (const Bytes& piece : pieces)
    file.insert(file.end(), piece.span().begin(), piece.span().end());
  return Bytes::copy_of(file);
}

Module round_trip(const Module& module) {
  Module copy = native::import_module(joined(native::export_module(module)));
  EXPECT_EQ(Listing(copy).text(), Listing(module).text());
  return copy;
}

}  // namespace pinnace::test

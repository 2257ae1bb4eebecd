#include "formats/armnn/import.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>

#include "formats/armnn/read/lowerings.hpp"

namespace pinnace::armnn_file {
namespace {

using Lower = void (*)(Layer&);

Lower find_lowering(schema::Layer kind) {
  static const auto table = [] {
    std::array<Lower, static_cast<std::size_t>(schema::Layer::MAX) + 1> by_kind{};
    for (const auto list : {elementwise_lowerings, image_lowerings, lookup_lowerings,
                            movement_lowerings, part_lowerings, product_lowerings,
                            recurrent_lowerings, reduction_lowerings, source_lowerings}) {
      for (const Lowering& entry : list())
        by_kind[static_cast<std::size_t>(entry.kind)] = entry.lower;
    }
    return by_kind;
  }();
  return table[static_cast<std::size_t>(kind)];
}

/// No backend of Arm NN runs these, so nothing says which way they go.
void refuse_branches(const std::vector<StoredLayer>& layers) {
  std::set<std::string> kinds;
  for (const StoredLayer& layer : layers) {
    if (layer.kind == schema::Layer::Switch || layer.kind == schema::Layer::Merge) {
      kinds.emplace(schema::EnumNameLayer(layer.kind));
    }
  }
  if (!kinds.empty()) {
    fail(ErrorCode::unsupported, "the model has layers that Arm NN cannot run either: {}",
         join(kinds));
  }
}

/// The places of the Input or the Output layers, by ascending binding id.
std::vector<std::size_t> ports_of(const std::vector<StoredLayer>& layers, schema::Layer kind) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < layers.size(); ++place) {
    if (layers[place].kind == kind) places.push_back(place);
  }
  const auto id_of = [&](std::size_t place) { return layers[place].binding_id; };
  std::ranges::sort(places, {}, id_of);
  if (const auto twin = std::ranges::adjacent_find(places, {}, id_of); twin != places.end()) {
    fail(ErrorCode::invalid_model, "two {} layers have the binding id {}",
         schema::EnumNameLayer(kind), id_of(*twin));
  }
  return places;
}

class Importer {
 public:
  explicit Importer(const Bytes& bytes)
      : file_(bytes), layers_(read_layers(file_)), products_(layers_.size()) {}

  EntryPoint run() && {
    refuse_branches(layers_);
    const std::vector<std::size_t> order = running_order(layers_);
    const std::vector<std::size_t> outputs = ports_of(layers_, schema::Layer::Output);
    require(!outputs.empty(), "the model has no Output layer");
    for (const std::size_t place : ports_of(layers_, schema::Layer::Input)) {
      in_layer(place, &Importer::add_input);
    }
    for (const std::size_t place : order) in_layer(place, &Importer::lower);
    for (const std::size_t place : outputs) in_layer(place, &Importer::add_output);
    entry_.graph = std::make_shared<const Graph>(std::move(graph_));
    return std::move(entry_);
  }

 private:
  void in_layer(std::size_t place, void (Importer::*step)(std::size_t)) {
    with_context([&] { return layers_[place].describe(); }, [&] { (this->*step)(place); });
  }

  Layer open(std::size_t place) {
    std::vector<Product> sources;
    for (const Wire& wire : layers_[place].inputs) {
      sources.push_back(products_[wire.layer][wire.slot]);
    }
    return {file_, graph_, layers_[place], std::move(sources)};
  }

  void add_input(std::size_t place) {
    const StoredLayer& layer = layers_[place];
    require(layer.inputs.empty() && layer.outputs.size() == 1, "it must have one slot, an output");
    const Declared declared = file_.declared(*layer.outputs[0]);
    if (!declared.has_rank) fail(ErrorCode::unsupported, "the file does not give its rank");
    Shape shape = declared.type.shape;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] == kUnknown) shape[axis] = 1;
    }
    products_[place] = {{graph_.add_input(layer.name, declared.type), layer.outputs[0]}};
    entry_.input_names.push_back(layer.name);
    entry_.default_input_shapes.push_back(shape);
  }

  void lower(std::size_t place) {
    const schema::Layer kind = layers_[place].kind;
    if (kind == schema::Layer::Input) return;
    if (kind == schema::Layer::Output) {
      return require(layers_[place].outputs.empty(), "it must have one slot, an input");
    }
    Layer layer = open(place);
    find_lowering(kind)(layer);
    products_[place] = layer.finish();
  }

  void add_output(std::size_t place) {
    Layer layer = open(place);
    const ValueId value = layer.input(0);
    layer.finish();
    graph_.outputs.push_back(value);
    entry_.output_names.push_back(layers_[place].name);
  }

  File file_;
  std::vector<StoredLayer> layers_;
  std::vector<std::vector<Product>> products_;  ///< For each layer that has been lowered.
  Graph graph_;
  EntryPoint entry_;
};

}  // namespace

Module import_module(const Bytes& bytes) { return {Importer(bytes).run()}; }

}  // namespace pinnace::armnn_file

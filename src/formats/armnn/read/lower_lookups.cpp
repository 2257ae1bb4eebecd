// Reading and writing by index.

#include "formats/armnn/read/lowerings.hpp"
#include "ops/gather.hpp"
#include "ops/repeat.hpp"
#include "ops/scatter.hpp"

namespace pinnace::armnn_file {
namespace {

/// Files from before 20.08 have no options.
void lower_gather(Layer& layer) {
  const schema::GatherOptions* options = layer.table<schema::Gather>().options();
  const ops::Gather op{.axis = options == nullptr ? 0 : options->axis(), .from_end = true};
  layer.output(layer.add(op, {layer.input(0), layer.input(1)}));
}

void lower_gather_nd(Layer& layer) {
  layer.output(layer.add(ops::GatherNd{}, {layer.input(0), layer.input(1)}));
}

void lower_scatter_nd(Layer& layer) {
  using enum ops::ScatterNd::Kind;
  const auto& options = layer.options<schema::ScatterNd>();
  if (options.has_axis()) {
    fail(ErrorCode::unsupported, "an axis is not supported, nor is it by Arm NN");
  }
  const ops::ScatterNd op{counterpart(
      options.kind(), {replace, add, subtract, maximum, minimum, multiply}, "operation")};
  const ValueId updates = layer.real(layer.input(2));
  const ValueId first = layer.input(0);
  const ValueId data =
      options.has_data()
          ? layer.real(first)
          : layer.add(ops::BroadcastTo{}, {layer.scalar(0, layer.type(updates)), first});
  const ValueId y = layer.add(op, {data, layer.input(1), updates});
  const Declared declared = layer.declared_output();
  const bool tells_more = declared.has_known_shape() && !layer.shape(y).is_known();
  layer.output(tells_more ? layer.reshape(y, declared.type.shape) : y);
}

}  // namespace

Lowerings lookup_lowerings() {
  using enum schema::Layer;
  return {{Gather, lower_gather}, {GatherNd, lower_gather_nd}, {ScatterNd, lower_scatter_nd}};
}

}  // namespace pinnace::armnn_file

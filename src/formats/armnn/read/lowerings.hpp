#pragma once

#include <vector>

#include "formats/armnn/read/layer.hpp"

namespace pinnace::armnn_file {

struct Lowering {
  schema::Layer kind;
  void (*lower)(Layer&);
};

using Lowerings = std::vector<Lowering>;

/// Makes a lowering of a function that takes a setting too.
template <auto lower, auto setting>
void with(Layer& layer) {
  lower(layer, setting);
}

Lowerings elementwise_lowerings();
Lowerings image_lowerings();
Lowerings lookup_lowerings();
Lowerings movement_lowerings();
Lowerings part_lowerings();
Lowerings product_lowerings();
Lowerings recurrent_lowerings();
Lowerings reduction_lowerings();
Lowerings source_lowerings();

}  // namespace pinnace::armnn_file

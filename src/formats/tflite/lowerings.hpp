#pragma once

// The lowerings that table.cpp lists, by the file that defines them.

#include "formats/tflite/layer.hpp"
#include "ops/arg_reduce.hpp"
#include "ops/binary.hpp"
#include "ops/pool.hpp"
#include "ops/reduce.hpp"
#include "ops/rounding.hpp"
#include "ops/unary.hpp"

namespace pinnace::tflite {

/// Every quantized operator rounds as TFLite's reference kernel for it does.
inline constexpr ops::Rounding kRounding = ops::Rounding::fixed_point;

/// `value` after a fused activation.
ValueId activate(Layer& layer, ValueId value, schema::Activation activation);

// lower_network.cpp
void lower_conv_2d(Layer& layer);
void lower_depthwise_conv_2d(Layer& layer);
void lower_transpose_conv(Layer& layer);
void lower_transpose_conv_bias(Layer& layer);
void lower_fully_connected(Layer& layer);
void lower_pool(Layer& layer, ops::Pool::Kind kind);
void lower_resize_bilinear(Layer& layer);
void lower_resize_nearest_neighbor(Layer& layer);

// lower_math.cpp
void lower_add(Layer& layer);
void lower_sub(Layer& layer);
void lower_mul(Layer& layer);
void lower_div(Layer& layer);
void lower_binary(Layer& layer, ops::Binary::Kind kind);
void lower_extremum(Layer& layer, ops::Binary::Kind kind);
void lower_unary(Layer& layer, ops::Unary::Kind kind);
void lower_leaky_relu(Layer& layer);
void lower_gelu(Layer& layer);
void lower_relu(Layer& layer, schema::Activation activation);
void lower_relu_0_to_1(Layer& layer);
void lower_softmax(Layer& layer);
void lower_reduce(Layer& layer, ops::Reduce::Kind kind);
void lower_arg_reduce(Layer& layer, ops::ArgReduce::Kind kind);
void lower_cast(Layer& layer);
void lower_quantize(Layer& layer);
void lower_dequantize(Layer& layer);

// lower_layout.cpp
void lower_reshape(Layer& layer);
void lower_squeeze(Layer& layer);
void lower_expand_dims(Layer& layer);
void lower_transpose(Layer& layer);
void lower_depth_to_space(Layer& layer);
void lower_space_to_depth(Layer& layer);
void lower_concatenation(Layer& layer);
void lower_pack(Layer& layer);
void lower_pad(Layer& layer);
void lower_mirror_pad(Layer& layer);
void lower_shape(Layer& layer);
void lower_densify(Layer& layer);

// lower_slices.cpp
void lower_slice(Layer& layer);
void lower_strided_slice(Layer& layer);
void lower_split(Layer& layer);
void lower_split_v(Layer& layer);
void lower_unpack(Layer& layer);
void lower_gather(Layer& layer);

// lower_detection.cpp
void lower_detection_post_process(Layer& layer);

}  // namespace pinnace::tflite

#include "formats/tflite/table.hpp"

#include <algorithm>
#include <array>

#include "formats/tflite/lowerings.hpp"

namespace pinnace::tflite {
namespace {

using schema::Activation;
using schema::BuiltinOperator;
using ArgReduce = ops::ArgReduce::Kind;
using Binary = ops::Binary::Kind;
using Pool = ops::Pool::Kind;
using Reduce = ops::Reduce::Kind;
using Unary = ops::Unary::Kind;

/// A lowering that serves several operators, for one of them.
template <auto kLower, auto kKind>
void with(Layer& layer) {
  kLower(layer, kKind);
}

struct Builtin {
  BuiltinOperator code;
  Lowering lower;
};

using enum BuiltinOperator;

constexpr auto kBuiltins = std::to_array<Builtin>({
    {ABS, with<lower_unary, Unary::abs>},
    {ADD, lower_add},
    {ARG_MAX, with<lower_arg_reduce, ArgReduce::max>},
    {ARG_MIN, with<lower_arg_reduce, ArgReduce::min>},
    {AVERAGE_POOL_2D, with<lower_pool, Pool::average>},
    {CAST, lower_cast},
    {CEIL, with<lower_unary, Unary::ceil>},
    {CONCATENATION, lower_concatenation},
    {CONV_2D, lower_conv_2d},
    {DENSIFY, lower_densify},
    {DEPTHWISE_CONV_2D, lower_depthwise_conv_2d},
    {DEPTH_TO_SPACE, lower_depth_to_space},
    {DEQUANTIZE, lower_dequantize},
    {DIV, lower_div},
    {ELU, with<lower_unary, Unary::elu>},
    {EXP, with<lower_unary, Unary::exp>},
    {EXPAND_DIMS, lower_expand_dims},
    {FLOOR, with<lower_unary, Unary::floor>},
    {FULLY_CONNECTED, lower_fully_connected},
    {GATHER, lower_gather},
    {GELU, lower_gelu},
    {HARD_SWISH, with<lower_unary, Unary::hard_swish>},
    {L2_POOL_2D, with<lower_pool, Pool::l2>},
    {LEAKY_RELU, lower_leaky_relu},
    {LOG, with<lower_unary, Unary::log>},
    {LOGISTIC, with<lower_unary, Unary::logistic>},
    {MAXIMUM, with<lower_extremum, Binary::maximum>},
    {MAX_POOL_2D, with<lower_pool, Pool::max>},
    {MEAN, with<lower_reduce, Reduce::mean>},
    {MINIMUM, with<lower_extremum, Binary::minimum>},
    {MIRROR_PAD, lower_mirror_pad},
    {MUL, lower_mul},
    {NEG, with<lower_unary, Unary::negate>},
    {PACK, lower_pack},
    {PAD, lower_pad},
    {PADV2, lower_pad},
    {POW, with<lower_binary, Binary::power>},
    {PRELU, with<lower_binary, Binary::prelu>},
    {QUANTIZE, lower_quantize},
    {REDUCE_MAX, with<lower_reduce, Reduce::max>},
    {REDUCE_MIN, with<lower_reduce, Reduce::min>},
    {REDUCE_PROD, with<lower_reduce, Reduce::product>},
    {RELU, with<lower_relu, Activation::RELU>},
    {RELU6, with<lower_relu, Activation::RELU6>},
    {RELU_0_TO_1, lower_relu_0_to_1},
    {RELU_N1_TO_1, with<lower_relu, Activation::RELU_N1_TO_1>},
    {RESHAPE, lower_reshape},
    {RESIZE_BILINEAR, lower_resize_bilinear},
    {RESIZE_NEAREST_NEIGHBOR, lower_resize_nearest_neighbor},
    {ROUND, with<lower_unary, Unary::round>},
    {RSQRT, with<lower_unary, Unary::rsqrt>},
    {SHAPE, lower_shape},
    {SLICE, lower_slice},
    {SOFTMAX, lower_softmax},
    {SPACE_TO_DEPTH, lower_space_to_depth},
    {SPLIT, lower_split},
    {SPLIT_V, lower_split_v},
    {SQRT, with<lower_unary, Unary::sqrt>},
    {SQUARE, with<lower_unary, Unary::square>},
    {SQUARED_DIFFERENCE, with<lower_binary, Binary::squared_difference>},
    {SQUEEZE, lower_squeeze},
    {STRIDED_SLICE, lower_strided_slice},
    {SUB, lower_sub},
    {SUM, with<lower_reduce, Reduce::sum>},
    {TANH, with<lower_unary, Unary::tanh>},
    {TRANSPOSE, lower_transpose},
    {TRANSPOSE_CONV, lower_transpose_conv},
    {UNPACK, lower_unpack},
});

Lowering find_builtin(BuiltinOperator code) {
  const auto found = std::ranges::find(kBuiltins, code, &Builtin::code);
  return found == kBuiltins.end() ? nullptr : found->lower;
}

Lowering find_custom(std::string_view name) {
  if (name == "Convolution2DTransposeBias") return lower_transpose_conv_bias;
  if (name == "TFLite_Detection_PostProcess") return lower_detection_post_process;
  return nullptr;
}

BuiltinOperator builtin_code(const schema::OperatorCode& code) {
  return std::max(code.builtin_code(), BuiltinOperator{code.deprecated_builtin_code()});
}

}  // namespace

Lowering find_lowering(const schema::OperatorCode& code) {
  return builtin_code(code) == CUSTOM ? find_custom(text(code.custom_code()))
                                      : find_builtin(builtin_code(code));
}

std::string operator_name(const schema::OperatorCode& code) {
  const BuiltinOperator builtin = builtin_code(code);
  if (builtin == CUSTOM) {
    return fmt::format("custom '{}'", text(code.custom_code()));
  }
  const std::string name = schema::EnumNameBuiltinOperator(builtin);
  return name.empty() ? fmt::format("built-in #{}", static_cast<int>(builtin)) : name;
}

}  // namespace pinnace::tflite

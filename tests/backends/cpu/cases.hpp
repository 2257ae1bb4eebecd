#pragma once

// Small random graphs, each for one family of kernels.

#include <cstdint>
#include <vector>

#include "graph/graph.hpp"
#include "ops/rounding.hpp"
#include "ops/window.hpp"
#include "support/tensors.hpp"

namespace pinnace::test {

/// A graph under construction, with its inputs' values.
struct Case {
  Case(std::uint64_t seed, DataType element_type) : random(seed), dtype(element_type) {}

  bool is_float() const { return dtype == DataType::float32; }

  /// A scale from half to twice `scale`, and a zero point near the middle. None for floats.
  Quantization quantization(float scale);

  ValueId input(const Shape& shape, const Quantization& given);
  ValueId input(const Shape& shape) { return input(shape, quantization(0.02F)); }

  /// A count of channels: mostly with a tail, on one side or the other of each vector width.
  std::int64_t channels(std::int64_t most = 70);

  ops::Rounding rounding();

  /// Half of the time, a Clamp of `x`.
  ValueId maybe_clamp(ValueId x);

  /// Makes `y` an output.
  void finish(ValueId y) { graph.outputs.push_back(y); }

  Random random;
  DataType dtype;
  DataType weights_dtype = dtype;
  Graph graph;
  std::vector<Tensor> inputs;

  /// How many float roundings, each of a number near 1, add up in an output. It scales the bound.
  /// With none, integers must be exact.
  std::int64_t terms = 1;

  bool is_exact = false;  ///< Integer results may not be even one step off.
};

void make_pointwise(Case& made);
void make_convolution(Case& made);
void make_deep_convolution(Case& made);
void make_winograd(Case& made);
void make_winograd_variants(Case& made);
void make_block_weights(Case& made);
void make_grouped_convolution(Case& made);
void make_depthwise(Case& made);
void make_square_depthwise(Case& made);
void make_transposed_convolution(Case& made);
void make_fully_connected(Case& made);
void make_one_row(Case& made);
void make_mat_mul(Case& made);
void make_volume_convolution(Case& made);

/// A few layers in a row. Their errors add up, so this is not for comparing with the reference.
void make_layers(Case& made);

// Any of those above, with int8 weights, whatever type the case began with.
void make_hybrid(Case& made);
void make_int16x8(Case& made);

void make_lstm(Case& made);
void make_gru(Case& made);
void make_rnn(Case& made);
void make_svdf(Case& made);

void make_plain_binary(Case& made);
void make_comparison(Case& made);
void make_selection(Case& made);
void make_cast(Case& made);
void make_int16(Case& made);
void make_narrow_floats(Case& made);
void make_magnitude(Case& made);

void make_reduce(Case& made);
void make_arg_reduce(Case& made);
void make_top_k(Case& made);
void make_softmax(Case& made);
void make_normalization(Case& made);
void make_attention(Case& made);
void make_real_fft(Case& made);

void make_pool(Case& made);
void make_binary(Case& made);
void make_unary(Case& made);
void make_conversion(Case& made);
void make_resize(Case& made);
void make_pad(Case& made);
void make_concatenate(Case& made);
void make_rearrangement(Case& made);

void make_transpose(Case& made);
void make_gather(Case& made);
void make_placed_slice(Case& made);
void make_repetition(Case& made);
void make_scatter(Case& made);
void make_bookkeeping(Case& made);

}  // namespace pinnace::test

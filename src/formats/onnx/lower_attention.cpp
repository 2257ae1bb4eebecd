// The forms of attention in the standard.
#include <cmath>
#include <limits>

#include "formats/onnx/heads.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/loop.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/gather.hpp"
#include "ops/rules.hpp"
#include "ops/softmax.hpp"

namespace pinnace::onnx {
namespace {

using AttentionInput = ops::Attention::Input;

constexpr double kHidden = -std::numeric_limits<double>::infinity();

/// The keys that each query sees, by the rules of ops::Attention.
Term visibility(const ops::Attention& op, const Terms& in, Term scores) {
  const auto by_batch = [&](AttentionInput input) { return along_axis(in[input], 0, 4); };
  const Term key = indices_along(scores, 3);
  Term position = indices_along(scores, 2);
  if (in[AttentionInput::first_positions])
    position = position + by_batch(AttentionInput::first_positions);
  Term sees = scores.builder().scalar(DataType::boolean, 1);
  if (op.keys_before >= 0) sees = sees & at_most(position - op.keys_before, key);
  if (op.keys_after >= 0) sees = sees & at_most(key, position + op.keys_after);
  return in[AttentionInput::key_counts] ? sees & less(key, by_batch(AttentionInput::key_counts))
                                        : sees;
}

/// What ops::Attention computes, a node for each step, for a model that asks for the scores.
Term attend_in_steps(Layer& layer, const ops::Attention& op, const Terms& in,
                     std::int64_t wanted_step) {
  const Term queries = in[AttentionInput::queries];
  const Term sharers = dimension(queries, 1) / dimension(in[AttentionInput::keys], 1);
  const double root = std::sqrt(std::abs(op.scale));
  Terms steps{matrix_product(queries * std::copysign(root, op.scale),
                             repeat_heads(in[AttentionInput::keys], sharers) * root, true)};
  steps.push_back(op.softcap > 0 ? unary(ops::Unary::Kind::tanh, steps[0] / op.softcap) * op.softcap
                                 : steps[0]);
  const Term masked = in[AttentionInput::mask] ? steps[1] + in[AttentionInput::mask] : steps[1];
  steps.push_back(select(visibility(op, in, masked), masked, kHidden));
  const Term sees_none = equal(reduce(ops::Reduce::Kind::max, steps[2], {3}, true), kHidden);
  steps.push_back(select(sees_none, 0, emit(ops::Softmax{}, {steps[2]})));
  require(wanted_step >= 0 && wanted_step < 4, "qk_matmul_output_mode cannot be {}", wanted_step);
  layer.set_output(3, steps[static_cast<std::size_t>(wanted_step)]);
  return matrix_product(steps[3], repeat_heads(in[AttentionInput::values], sharers));
}

Term lower_attention(Layer& layer) {
  const bool has_merged_heads = layer.input(0).rank() == 3;
  const auto by_head = [&](std::size_t index, std::string_view heads) {
    if (!has_merged_heads) layer.attribute(heads);  // The shape says the same.
    return has_merged_heads ? split_heads(layer.input(index), layer.count(heads))
                            : layer.input(index);
  };
  const Term queries = by_head(0, "q_num_heads");
  Term keys = by_head(1, "kv_num_heads");
  Term values = by_head(2, "kv_num_heads");
  Term mask;
  Term first_positions;
  Term key_counts;
  if (layer.optional_input(4) || layer.optional_input(5)) {
    first_positions = dimension(layer.input(4), 2);
    keys = concatenate({layer.input(4), keys}, 2);
    values = concatenate({layer.input(5), values}, 2);
  } else if (layer.optional_input(6)) {
    key_counts = layer.input(6);
    first_positions = key_counts - dimension(queries, 2);
  }
  layer.set_output(1, keys);
  layer.set_output(2, values);
  if (const Term given = layer.optional_input(3)) {
    mask = additive_mask(given, queries.dtype());
    // From opset 24, a mask may be short of the keys, and hides the rest.
    const Term missing = dimension(keys, 2) - dimension(mask, -1);
    if (layer.opset() >= 24 && missing.number() != 0) {
      mask = pad_axis(mask, -1, 0, missing, mask.builder().scalar(mask.dtype(), kHidden));
    }
  }
  layer.attribute("softmax_precision");  // It is never less than float32.
  const ScaledQueries scaled = with_scale(queries, layer.optional_real("scale"));
  const std::int64_t keys_after = layer.integer("right_window_size", -1);
  const ops::Attention op{scaled.scale, std::max(layer.real("softcap", 0), 0.0F),
                          layer.integer("left_window_size", -1),
                          layer.flag("is_causal") ? 0 : keys_after, true};
  const std::int64_t wanted_step = layer.integer("qk_matmul_output_mode", 0);
  const Terms in{scaled.queries, keys, values, mask, first_positions, key_counts};
  const Term y = layer.wants(3) ? attend_in_steps(layer, op, in, wanted_step) : emit(op, in);
  return has_merged_heads ? merge_heads(y) : y;
}

Term lower_flex_attention(Layer& layer) {
  const Term queries = layer.input(0);
  const DataType precision = layer.data_type("softmax_precision", widened(queries).dtype());
  const auto modified = [&](std::string_view name, Term x) {
    const GraphProto* graph = layer.optional_graph(name);
    if (graph == nullptr) return x;
    const Terms results = layer.scope().nested(layer.builder()).lower(*graph, {x});
    require(results.size() == 1, "{} gives {} tensors, and not 1", name, results.size());
    return results.front();
  };
  const Term sharers = dimension(queries, 1) / dimension(layer.input(1), 1);
  const auto shared = [&](std::size_t index) {
    return cast(repeat_heads(layer.input(index), sharers), precision);
  };
  const ScaledQueries scaled = with_scale(cast(queries, precision), layer.optional_real("scale"));
  const Term scores = matrix_product(scaled.queries, shared(1), true) * scaled.scale;
  const Term shares = modified("prob_mod", emit(ops::Softmax{}, {modified("score_mod", scores)}));
  return cast(matrix_product(shares, shared(2)), queries.dtype());
}

Term lower_rotary_embedding(Layer& layer) {
  const Term given = layer.input(0);
  const bool has_merged_heads = given.rank() == 3;
  if (!has_merged_heads) layer.attribute("num_heads");  // The shape says the same.
  const Term x = has_merged_heads ? reshape(given, {0, 0, layer.count("num_heads"), -1}) : given;
  require_rank(x, 4, "the input");
  const Term positions = layer.optional_input(3);
  const std::int64_t rotated = layer.integer("rotary_embedding_dim", 0);
  const auto angles = [&](std::size_t index) {
    const Term table = layer.input(index);
    const std::int64_t depth = rotated == 0 ? x.size(3) : rotated;
    require(depth == kUnknown || ops::may_equal(table.size(-1), depth / 2),
            "the cache {} does not have {} angles for each position", table.shape(), depth / 2);
    const Term by_token = positions ? emit(ops::Gather{}, {table, positions}) : table;
    return unsqueeze(by_token, {has_merged_heads ? 2 : 1});
  };
  const Term y = rotate_pairs(x, angles(1), angles(2),
                              rotated == 0 ? dimension(x, 3) : x.builder().list({rotated}),
                              layer.flag("interleaved"));
  return has_merged_heads ? reshape(y, {0, 0, -1}) : y;
}

/// A state [batch, heads, key depth, value depth] takes in each key and value in turn.
Term lower_linear_attention(Layer& layer) {
  enum Rule { linear = 0, gated = 1, delta = 2 };
  const int rule = layer.choice<int>(
      "update_rule",
      {{"gated_delta", gated | delta}, {"linear", linear}, {"gated", gated}, {"delta", delta}});
  layer.attribute("chunk_size");  // It changes no result.
  const auto by_head = [&](std::size_t index, std::int64_t heads) {
    return split_heads(widened(layer.input(index)), heads);
  };
  const std::int64_t key_heads = layer.count("kv_num_heads");
  const std::int64_t heads =
      layer.integer("v_num_heads", 0) == 0 ? key_heads : layer.count("v_num_heads");
  const Term copies = layer.builder().list({heads / key_heads});
  const float scale = layer.real("scale", 0);
  const ScaledQueries scaled = with_scale(by_head(0, layer.count("q_num_heads")),
                                          scale == 0 ? std::nullopt : std::optional(scale));
  const Term queries = repeat_heads(scaled.queries, copies);
  const Term keys = repeat_heads(by_head(1, key_heads), copies);
  const Term values = by_head(2, heads);
  const Term decay = (rule & gated) != 0 ? unary(ops::Unary::Kind::exp, by_head(4, heads)) : Term{};
  const Term rates =
      (rule & delta) != 0 ? unsqueeze(move_axis(widened(layer.input(5)), 2, 1), {3}) : Term{};
  const Term past = layer.optional_input(3);
  const Term initial =
      past ? widened(past)
           : filled(list_of({dimensions(keys, 0, 2), dimension(keys, 3), dimension(values, 3)}),
                    keys.dtype(), 0);

  const auto step = [&](Builder& /*body*/, Term index, const Terms& carried) {
    const auto row = [&](Term x) { return gather(x, flatten(index), 2); };
    const auto column = [&](Term x) { return move_axis(row(x), 3, 2); };
    Term state = decay ? carried[0] * column(decay) : carried[0];
    const Term value =
        rates ? row(rates) * (row(values) - matrix_product(row(keys), state)) : row(values);
    state = state + column(keys) * value;
    // The queries that share a head of the state are the rows of one matrix.
    const Term sharing = reshape(row(queries), list_of({0, heads, -1, dimension(keys, 3)}), true);
    Terms scanned{reshape(matrix_product(sharing, state), {0, -1})};
    if (layer.wants(2)) scanned.push_back(state);
    return Iteration{{}, {state}, scanned};
  };
  const Terms results = add_loop(layer.builder(), dimension(keys, 2), {}, {initial}, step);
  const DataType dtype = layer.input(0).dtype();
  layer.set_output(1, cast(results[0], past ? past.dtype() : dtype));
  if (layer.wants(2))
    layer.set_output(2, cast(move_axis(results[2], 0, 1), past ? past.dtype() : dtype));
  return cast(move_axis(results[1], 0, 1) * scaled.scale, dtype);
}

}  // namespace

std::span<const Row> attention_rows() {
  static constexpr Row kRows[] = {
      {"Attention", 23, lower_attention},
      {"LinearAttention", 27, lower_linear_attention},
      {"RotaryEmbedding", 23, lower_rotary_embedding},
      {"ai.onnx.preview.FlexAttention", 1, lower_flex_attention},
  };
  return kRows;
}

}  // namespace pinnace::onnx

#include "ops/attention.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/sizes.hpp"
#include "ops/broadcasting.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/movement_rules.hpp"
#include "ops/repeat.hpp"
#include "ops/rules.hpp"
#include "ops/weighted_sum.hpp"

namespace pinnace::ops {
namespace {

constexpr double kMaskedScore = -std::numeric_limits<double>::infinity();

/// The entry for one batch, held where sums with other settings cannot overflow.
std::int64_t entry_for_batch(Operand list, std::int64_t batch) {
  const std::int64_t entry = list.integer(list.shape()[0] == 1 ? 0 : batch);
  return std::clamp(entry, -kMaxTensorBytes, kMaxTensorBytes);
}

bool broadcasts_to(const Shape& shape, const Shape& target) {
  return std::ranges::equal(broadcast_together(shape, target), target, may_equal);
}

/// A large mask swallows the score in float32, and so must here too.
double masked_score(double score, double mask, DataType dtype) {
  if (dtype == DataType::float64) return score + mask;
  return static_cast<float>(score) + static_cast<float>(mask);
}

/// Turns scores into their shares of the sum of their exponentials. False if all are masked.
bool share_out(std::span<double> scores) {
  double peak = kMaskedScore;
  for (const double score : scores) peak = max_or_nan(peak, score);
  if (peak == kMaskedScore) return false;
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - peak);
  for (double& score : scores) score /= total;
  return true;
}

}  // namespace

void Attention::fields(FieldVisitor& visit) {
  visit("scale", scale);
  visit("softcap", softcap);
  visit("keys_before", keys_before);
  visit("keys_after", keys_after);
  visit("zero_if_masked", zero_if_masked);
}

std::vector<TensorType> Attention::infer(const Inference& inference) const {
  const Operands in = inference.inputs;
  require(std::isfinite(scale), "the scale is {}, but must be finite", scale);
  require(std::isfinite(softcap) && softcap >= 0, "softcap cannot be {}", softcap);
  require_setting(keys_before, -1, "keys_before");
  require_setting(keys_after, -1, "keys_after");
  require_floats(*in[queries].type);
  require_rank(in[queries], 4, "the queries");
  const Shape& q = in[queries].shape();
  require_elements_of(in[queries], in[keys], "the keys");
  require_shape_of(in[keys], {q[0], kUnknown, kUnknown, q[3]}, "the keys");
  const Shape& k = in[keys].shape();
  require_elements_of(in[queries], in[values], "the values");
  require_shape_of(in[values], {q[0], k[1], k[2], kUnknown}, "the values");
  // The products that are fused into it may have no heads at all.
  require(q[1] == kUnknown || k[1] == kUnknown || q[1] == 0 || (k[1] != 0 && q[1] % k[1] == 0),
          "{} heads of queries cannot share {} of keys", q[1], k[1]);
  if (in[mask]) {
    require_elements_of(in[queries], in[mask], "the mask");
    const Shape scores{q[0], q[1], q[2], k[2]};
    require(broadcasts_to(in[mask].shape(), scores),
            "the mask {} must broadcast to the scores {}; if the model means it to stretch them, "
            "turn optimization off, so that attention is not fused",
            in[mask].shape(), scores);
  }
  for (const Operand& list : {in[first_positions], in[key_counts]}) {
    if (!list) continue;
    require_indices(list, {kUnknown}, "a list by batch");
    require(broadcasts_to(list.shape(), {q[0]}), "a list by batch {} must broadcast to {}",
            list.shape(), Shape{q[0]});
  }
  return {{in[queries].dtype(), {q[0], q[1], q[2], in[values].shape()[3]}}};
}

void Attention::evaluate(const Evaluation& evaluation) const {
  const Operands in = evaluation.inputs;
  const Result y = evaluation.outputs[0];
  if (y.shape().element_count() == 0) return;
  const Shape& q = in[queries].shape();
  const Shape& k = in[keys].shape();
  const std::int64_t depth = q[3];
  const std::int64_t width = y.shape()[3];
  const Shape mask_strides = in[mask] ? BroadcastTo::strides(in[mask].shape(), 4) : Shape{};
  auto* scores = reinterpret_cast<double*>(evaluation.scratch.data());

  for_each_index({q[0], q[1], q[2]}, [&](std::int64_t row, const Shape& at) {
    const std::int64_t key_zero = (at[0] * k[1] + at[1] / (q[1] / k[1])) * k[2];
    const KeyRange seen = visible_keys(in, at[0], at[2]);
    for (std::int64_t key = seen.first; key < seen.end; ++key) {
      double sum = 0;
      for (std::int64_t i = 0; i < depth; ++i) {
        sum += read_stored(in[queries], row * depth + i) *
               read_stored(in[keys], (key_zero + key) * depth + i);
      }
      scores[key] = softcap > 0 ? softcap * std::tanh(sum * scale / softcap) : sum * scale;
      if (in[mask]) {
        const std::int64_t place = offset_of(at, mask_strides) + key * mask_strides[3];
        scores[key] = masked_score(scores[key], read_stored(in[mask], place), y.dtype());
      }
    }
    const bool sees_any = share_out({scores + seen.first, scores + seen.end});
    const bool is_defined = sees_any || zero_if_masked || k[2] == 0;
    for (std::int64_t i = 0; i < width; ++i) {
      double sum = is_defined ? 0 : std::numeric_limits<double>::quiet_NaN();
      for (std::int64_t key = seen.first; sees_any && key < seen.end; ++key) {
        sum += scores[key] * read_stored(in[values], (key_zero + key) * width + i);
      }
      write_real(y, row * width + i, sum);
    }
  });
}

std::size_t Attention::scratch_bytes(Operands inputs) const {
  return byte_size(DataType::float64, {inputs[keys].shape()[2]});
}

std::int64_t Attention::multiply_adds(Operands inputs, const TensorType& output) const {
  const Shape row{1, inputs[keys].shape()[2]};
  return checked_add(count_multiply_adds(inputs[queries].shape().element_count(), row),
                     count_multiply_adds(output.shape.element_count(), row));
}

Attention::KeyRange Attention::visible_keys(Operands inputs, std::int64_t batch,
                                            std::int64_t query) const {
  const std::int64_t position =
      query + (inputs[first_positions] ? entry_for_batch(inputs[first_positions], batch) : 0);
  std::int64_t end = inputs[keys].shape()[2];
  if (inputs[key_counts]) end = std::min(end, entry_for_batch(inputs[key_counts], batch));
  if (keys_after >= 0) end = std::min(end, position + keys_after + 1);
  end = std::max<std::int64_t>(end, 0);
  return {keys_before < 0 ? 0 : std::clamp<std::int64_t>(position - keys_before, 0, end), end};
}

}  // namespace pinnace::ops

#include "ops/non_max_suppression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

#include "base/sizes.hpp"
#include "ops/box.hpp"
#include "ops/counts.hpp"
#include "ops/elements.hpp"
#include "ops/movement_rules.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

float read_float(Operand x, std::int64_t index = 0) {
  return static_cast<float>(read_real(x, index));
}

Box read_box(Operand boxes, std::int64_t index) {
  const auto edge = [&](std::int64_t i) { return read_float(boxes, 4 * index + i); };
  const Box given{edge(0), edge(1), edge(2), edge(3)};
  return {std::min(given.top, given.bottom), std::min(given.left, given.right),
          std::max(given.top, given.bottom), std::max(given.left, given.right)};
}

void require_thresholds(Operands inputs) {
  for (const Operand& setting : {inputs[3], inputs[4], inputs[5]}) {
    if (!setting) continue;
    require_real_values(*setting.type);
    require(may_equal(setting.shape().element_count(), 1),
            "a threshold or sigma must be one number, not {}", setting.shape());
  }
}

/// A box that may yet be picked. Its score is never NaN.
struct Contender {
  float score;
  std::int32_t index;
  std::int32_t picks_seen;  ///< How many of the picks have had their effect on its score.

  /// The worse is less: by score, and then by the higher index.
  bool operator<(const Contender& other) const {
    return std::tie(score, other.index) < std::tie(other.score, index);
  }
};

class Suppressor {
 public:
  explicit Suppressor(Operands inputs)
      : boxes_(inputs[0]),
        most_overlap_(read_float(inputs[3])),
        least_score_(read_float(inputs[4])),
        sigma_(inputs[5] ? read_float(inputs[5]) : 0) {
    if (sigma_ < 0) fail(ErrorCode::invalid_argument, "sigma is {}, which is negative", sigma_);
  }

  bool passes(float score) const { return score > least_score_; }

  /// Applies the picks that `contender` has not seen, and returns whether it is still in.
  bool confront(Contender& contender, std::span<const std::int32_t> picks) const {
    const Box own = read_box(boxes_, contender.index);
    for (auto pick = std::ssize(picks); pick-- > contender.picks_seen;) {
      const float overlap = intersection_over_union(own, read_box(boxes_, picks[pick]));
      if (overlap >= most_overlap_) return false;
      if (sigma_ > 0) contender.score *= std::exp(-0.5F / sigma_ * overlap * overlap);
      if (!passes(contender.score)) return false;
    }
    contender.picks_seen = static_cast<std::int32_t>(picks.size());
    return true;
  }

 private:
  Operand boxes_;
  float most_overlap_;
  float least_score_;
  float sigma_;
};

}  // namespace

std::vector<TensorType> NonMaxSuppression::infer(const Inference& inference) const {
  const Operands inputs = inference.inputs;
  require_real_values(*inputs[0].type);
  require_real_values(*inputs[1].type);
  require_rank(inputs[0], 2, "the boxes");
  require_rank(inputs[1], 1, "the scores");
  const Shape& boxes = inputs[0].shape();
  require(may_equal(boxes[1], 4) && may_equal(boxes[0], inputs[1].shape()[0]),
          "the boxes {} need 4 numbers for each of the scores {}", boxes, inputs[1].shape());
  if (boxes[0] != kUnknown) require_setting(boxes[0], 0, "the number of boxes");
  require_thresholds(inputs);
  const std::int64_t most = count_in(inputs[2], "the most boxes to pick");
  return {{DataType::int32, {most}}, {DataType::float32, {most}}, {DataType::int32, {}}};
}

void NonMaxSuppression::evaluate(const Evaluation& evaluation) const {
  const Operand scores = evaluation.inputs[1];
  const Suppressor suppressor(evaluation.inputs);
  auto* const heap = reinterpret_cast<Contender*>(evaluation.scratch.data());
  Contender* end = heap;
  for (std::int32_t index = 0; index < scores.shape()[0]; ++index) {
    const float score = read_float(scores, index);
    if (suppressor.passes(score)) *end++ = {score, index, 0};
  }
  std::make_heap(heap, end);

  const std::int64_t most = evaluation.outputs[0].shape()[0];
  auto* const picks = evaluation.outputs[0].as<std::int32_t>();
  auto* const picked_scores = evaluation.outputs[1].as<float>();
  std::int32_t count = 0;
  while (count < most && end != heap) {
    std::pop_heap(heap, end--);
    const float score = end->score;
    if (!suppressor.confront(*end, {picks, picks + count})) continue;
    if (end->score != score) {
      std::push_heap(heap, ++end);
      continue;
    }
    picks[count] = end->index;
    picked_scores[count++] = score;
  }
  std::fill(picks + count, picks + most, 0);
  std::fill(picked_scores + count, picked_scores + most, 0.0F);
  *evaluation.outputs[2].as<std::int32_t>() = count;
}

std::size_t NonMaxSuppression::scratch_bytes(Operands inputs) const {
  return static_cast<std::size_t>(inputs[0].shape()[0]) * sizeof(Contender);
}

std::int64_t NonMaxSuppression::work(Operands inputs, const TensorType& output) const {
  const std::int64_t boxes = inputs[0].shape()[0];
  return boxes * std::min(boxes, output.shape[0]);
}

std::vector<TensorType> ClassSuppression::infer(const Inference& inference) const {
  const Operands inputs = inference.inputs;
  require_real_values(*inputs[0].type);
  require_real_values(*inputs[1].type);
  require_rank(inputs[1], 3, "the scores");
  const Shape& scores = inputs[1].shape();
  require_shape_of(inputs[0], {scores[0], scores[2], 4}, "the boxes");
  require_setting(scores[2], kUnknown, "the number of boxes");
  require_thresholds(inputs);
  // An unknown size is less than any other.
  const Shape most{scores[0], scores[1],
                   std::min(scores[2], count_in(inputs[2], "the most boxes to pick"))};
  return {{DataType::int64, {most.element_count(), 3}}, {DataType::int64, {1}}};
}

void ClassSuppression::evaluate(const Evaluation& evaluation) const {
  const Operands inputs = evaluation.inputs;
  const Shape& shape = inputs[1].shape();
  const float most_overlap = read_float(inputs[3]);
  const float least_score = read_float(inputs[4]);
  auto* const heap = reinterpret_cast<Contender*>(evaluation.scratch.data());
  const std::span picks(evaluation.outputs[0].as<std::array<std::int64_t, 3>>(),
                        static_cast<std::size_t>(evaluation.outputs[0].shape()[0]));
  auto next = picks.begin();
  for (std::int64_t list = 0; !picks.empty() && list < shape[0] * shape[1]; ++list) {
    const std::int64_t image = list / shape[1];
    const auto box = [&](std::int64_t index) {
      return read_box(inputs[0], image * shape[2] + index);
    };
    Contender* end = heap;
    for (std::int32_t index = 0; index < shape[2]; ++index) {
      const float score = read_float(inputs[1], list * shape[2] + index);
      if (score > least_score) *end++ = {score, index, 0};
    }
    std::make_heap(heap, end);
    for (const auto first = next; end != heap && next - first < inputs[2].integer(0);) {
      std::pop_heap(heap, end--);
      const Box own = box(end->index);
      const auto covers = [&](const auto& pick) {
        return intersection_over_union(own, box(pick[2])) > most_overlap;
      };
      if (std::none_of(first, next, covers)) *next++ = {image, list % shape[1], end->index};
    }
  }
  *evaluation.outputs[1].as<std::int64_t>() = next - picks.begin();
  std::fill(next, picks.end(), std::array<std::int64_t, 3>{});
}

std::size_t ClassSuppression::scratch_bytes(Operands inputs) const {
  return static_cast<std::size_t>(inputs[1].shape()[2]) * sizeof(Contender);
}

std::int64_t ClassSuppression::work(Operands inputs, const TensorType& output) const {
  return checked_multiply(inputs[1].shape()[2], output.shape[0]);
}

}  // namespace pinnace::ops

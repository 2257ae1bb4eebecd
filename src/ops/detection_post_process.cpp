#include "ops/detection_post_process.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/sizes.hpp"
#include "ops/box.hpp"
#include "ops/elements.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

/// Suppression compares every candidate with every detection, so this bounds the work.
constexpr std::int64_t kMaxSlots = std::int64_t{1} << 16;

constexpr float kLowestScore = -std::numeric_limits<float>::infinity();

/// Its score is never NaN.
struct Candidate {
  float score;
  std::int32_t label;
  std::int32_t anchor;

  /// The better comes first: by score, and then by the lower class and the lower anchor.
  bool operator<(const Candidate& other) const {
    return std::tie(other.score, label, anchor) < std::tie(score, other.label, other.anchor);
  }
};

struct Detection {
  Candidate candidate;
  Box box;

  bool operator<(const Detection& other) const { return candidate < other.candidate; }
};

/// The largest of `values` that is not NaN, or `least`. The compiler makes the lanes a vector.
template <class T>
T largest_of(const T* values, std::int64_t count, T least) {
  constexpr std::int64_t kLanes = 16 / sizeof(T);
  if (count >= kLanes) {
    std::array<T, kLanes> lanes;
    lanes.fill(least);
    for (std::int64_t first = 0; first < count; first += kLanes) {
      const T* block = values + std::min(first, count - kLanes);
      for (std::int64_t i = 0; i < kLanes; ++i)
        lanes[i] = block[i] > lanes[i] ? block[i] : lanes[i];
    }
    for (const T lane : lanes) least = lane > least ? lane : least;
    return least;
  }
  for (std::int64_t i = 0; i < count; ++i) least = std::max(least, values[i]);
  return least;
}

/// The scratch memory holds these, in this order.
struct ScratchCounts {
  ScratchCounts(const DetectionPostProcess& op, Operands inputs)
      : detections(static_cast<std::size_t>(2 * op.max_detections)),
        candidates(static_cast<std::size_t>(std::max(inputs[0].shape()[1], op.classes))),
        best_scores(static_cast<std::size_t>(inputs[0].shape()[1])) {}

  std::size_t detections;
  std::size_t candidates;
  std::size_t best_scores;
};

class Detector {
 public:
  Detector(const DetectionPostProcess& op, const Evaluation& evaluation)
      : op_(op),
        encodings_(evaluation.inputs[0]),
        scores_(evaluation.inputs[1]),
        anchors_(evaluation.inputs[2]),
        outputs_(evaluation.outputs),
        detections_(reinterpret_cast<Detection*>(evaluation.scratch.data())),
        candidates_(reinterpret_cast<Candidate*>(detections_ +
                                                 ScratchCounts(op, evaluation.inputs).detections)),
        best_scores_(reinterpret_cast<float*>(candidates_ +
                                              ScratchCounts(op, evaluation.inputs).candidates)) {}

  /// These write the detections, and return their count.
  std::int64_t detect_across_classes() {
    const std::int64_t count = suppress(0, op_.max_detections, op_.score_threshold, detections_,
                                        [&](std::int32_t anchor) { return best_score(anchor); });
    const std::int64_t labels = std::min(op_.max_classes_per_detection, op_.classes);
    for (std::int64_t i = 0; i < count; ++i) {
      rank_classes(detections_[i].candidate.anchor, labels);
      for (std::int64_t rank = 0; rank < labels; ++rank) {
        write(i * op_.max_classes_per_detection + rank, {candidates_[rank], detections_[i].box});
      }
    }
    return count;
  }

  std::int64_t detect_per_class() {
    const std::int64_t most = std::min(op_.detections_per_class, op_.max_detections);
    for (std::int64_t anchor = 0; anchor < encodings_.shape()[1]; ++anchor) {
      best_scores_[anchor] = best_score(anchor);
    }
    // Once the slots are full, a score must reach the worst in them, which few anchors can.
    float least = op_.score_threshold;
    std::int64_t count = 0;
    for (std::int32_t label = 0; label < op_.classes; ++label) {
      count += suppress(label, most, least, detections_ + count, [&](std::int32_t anchor) {
        return best_scores_[anchor] < least ? best_scores_[anchor] : score(anchor, label);
      });
      std::sort(detections_, detections_ + count);
      count = std::min(count, op_.max_detections);
      if (count > 0 && count == op_.max_detections) least = detections_[count - 1].candidate.score;
    }
    for (std::int64_t i = 0; i < count; ++i) write(i, detections_[i]);
    return count;
  }

 private:
  /// Where an anchor's scores start, past that of the background.
  std::int64_t first_score(std::int64_t anchor) const {
    return (anchor + 1) * scores_.shape()[2] - op_.classes;
  }

  float score(std::int64_t anchor, std::int64_t label) const {
    return static_cast<float>(read_real(scores_, first_score(anchor) + label));
  }

  /// Stored values are in the order of real ones, so only the largest is converted.
  float best_score(std::int64_t anchor) const {
    const auto largest = [&]<class T>(T least) {
      return static_cast<float>(
          largest_of(scores_.as<T>() + first_score(anchor), op_.classes, least));
    };
    if (scores_.dtype() == DataType::float32) return largest(kLowestScore);
    if (size_of(scores_.dtype()) != 1) {
      float best = kLowestScore;
      for (std::int64_t label = 0; label < op_.classes; ++label) {
        best = std::max(best, score(anchor, label));
      }
      return best;
    }
    const float stored =
        scores_.dtype() == DataType::uint8 ? largest(std::uint8_t{0}) : largest(std::int8_t{-128});
    const auto [scale, zero_point] = affine_of(scores_.quantization());
    return (stored - static_cast<float>(zero_point)) * scale;
  }

  Box decode(std::int64_t anchor) const {
    const auto read = [](Operand tensor, std::int64_t index) -> double {
      return static_cast<float>(read_real(tensor, index));
    };
    const auto edges = [&](std::int64_t axis, double center_scale, double size_scale) {
      const std::int64_t code = anchor * encodings_.shape()[2] + axis;
      const double size = read(anchors_, anchor * 4 + axis + 2);
      const auto center = static_cast<float>(read(encodings_, code) / center_scale * size +
                                             read(anchors_, anchor * 4 + axis));
      const auto half =
          static_cast<float>(std::exp(read(encodings_, code + 2) / size_scale) / 2 * size);
      return std::pair(center - half, center + half);
    };
    const auto [top, bottom] = edges(0, op_.y_scale, op_.height_scale);
    const auto [left, right] = edges(1, op_.x_scale, op_.width_scale);
    return {top, left, bottom, right};
  }

  /// Keeps, best first, at most `most` anchors that score `least` and overlap no better one.
  /// Candidates come off a heap, so those that are never reached are neither sorted nor decoded.
  std::int64_t suppress(std::int32_t label, std::int64_t most, float least, Detection* kept,
                        FunctionRef<float(std::int32_t)> score_of) {
    Candidate* end = candidates_;
    for (std::int32_t anchor = 0; anchor < encodings_.shape()[1]; ++anchor) {
      const float value = score_of(anchor);
      if (value >= least) *end++ = {value, label, anchor};
    }
    const auto is_worse = [](const Candidate& a, const Candidate& b) { return b < a; };
    std::make_heap(candidates_, end, is_worse);

    std::int64_t count = 0;
    while (count < most && end != candidates_) {
      std::pop_heap(candidates_, end--, is_worse);
      const Box box = decode(end->anchor);
      const auto overlaps = [&](const Detection& better) {
        return intersection_over_union(better.box, box) > op_.iou_threshold;
      };
      if (std::none_of(kept, kept + count, overlaps)) kept[count++] = {*end, box};
    }
    return count;
  }

  /// Leaves an anchor's best `count` classes at the front of the candidates.
  void rank_classes(std::int32_t anchor, std::int64_t count) {
    for (std::int32_t label = 0; label < op_.classes; ++label) {
      candidates_[label] = {std::fmax(score(anchor, label), kLowestScore), label, anchor};
    }
    std::partial_sort(candidates_, candidates_ + count, candidates_ + op_.classes);
  }

  void write(std::int64_t slot, const Detection& detection) const {
    const auto& [top, left, bottom, right] = detection.box;
    std::ranges::copy(std::array{top, left, bottom, right}, outputs_[0].as<float>() + 4 * slot);
    outputs_[1].as<float>()[slot] = static_cast<float>(detection.candidate.label);
    outputs_[2].as<float>()[slot] = detection.candidate.score;
  }

  const DetectionPostProcess& op_;
  Operand encodings_;
  Operand scores_;
  Operand anchors_;
  std::span<const Result> outputs_;
  Detection* detections_;
  Candidate* candidates_;
  float* best_scores_;
};

void check_attributes(const DetectionPostProcess& op) {
  require_setting(op.classes, 1, "classes");
  require_setting(op.max_detections, 0, "max_detections");
  require_setting(op.max_classes_per_detection, 1, "max_classes_per_detection");
  require_setting(op.detections_per_class, 1, "detections_per_class");
  if (op.max_detections * op.max_classes_per_detection > kMaxSlots) {
    fail(ErrorCode::limit_exceeded, "{} detections of {} classes each are past the limit of {}",
         op.max_detections, op.max_classes_per_detection, kMaxSlots);
  }
  require(!std::isnan(op.score_threshold), "score_threshold is not a number");
  require(op.iou_threshold > 0 && op.iou_threshold <= 1,
          "iou_threshold is {}, but must be above 0 and at most 1", op.iou_threshold);
  for (const float scale : {op.y_scale, op.x_scale, op.height_scale, op.width_scale}) {
    require(std::isfinite(scale) && scale > 0, "the box scale {} is not a positive number", scale);
  }
}

void check_inputs(Operands inputs, std::int64_t classes) {
  for (const Operand& input : inputs) require_real_values(*input.type);
  require_rank(inputs[0], 3, "the encodings");
  require_rank(inputs[1], 3, "the scores");
  require_rank(inputs[2], 2, "the anchors");
  const Shape& encodings = inputs[0].shape();
  const Shape& scores = inputs[1].shape();
  const Shape& anchors = inputs[2].shape();
  if (!may_equal(encodings[0], 1) || !may_equal(scores[0], 1)) {
    fail(ErrorCode::unsupported, "only a batch of 1 is supported, not {} and {}", encodings,
         scores);
  }
  require((encodings[2] == kUnknown || encodings[2] >= 4) && may_equal(anchors[1], 4),
          "the encodings {} and the anchors {} need 4 numbers for a box", encodings, anchors);
  require(may_equal(encodings[1], scores[1]) && may_equal(encodings[1], anchors[0]),
          "the encodings {}, scores {} and anchors {} differ in their number of boxes", encodings,
          scores, anchors);
  require(may_equal(scores[2], classes) || scores[2] == classes + 1,
          "the scores {} do not fit {} classes", scores, classes);
  if (anchors[0] != kUnknown) require_setting(anchors[0], 0, "the number of anchors");
}

}  // namespace

void DetectionPostProcess::fields(FieldVisitor& visit) {
  visit("suppression", suppression);
  visit("classes", classes);
  visit("max_detections", max_detections);
  visit("max_classes_per_detection", max_classes_per_detection);
  visit("detections_per_class", detections_per_class);
  visit("score_threshold", score_threshold);
  visit("iou_threshold", iou_threshold);
  visit("y_scale", y_scale);
  visit("x_scale", x_scale);
  visit("height_scale", height_scale);
  visit("width_scale", width_scale);
}

std::vector<TensorType> DetectionPostProcess::infer(const Inference& inference) const {
  check_attributes(*this);
  check_inputs(inference.inputs, classes);
  const std::int64_t slots = max_detections * max_classes_per_detection;
  return {{DataType::float32, {1, slots, 4}},
          {DataType::float32, {1, slots}},
          {DataType::float32, {1, slots}},
          {DataType::float32, {1}}};
}

void DetectionPostProcess::evaluate(const Evaluation& evaluation) const {
  for (const Result& output : evaluation.outputs) {
    std::fill_n(output.as<float>(), output.shape().element_count(), 0.0F);
  }
  if (evaluation.inputs[2].shape()[0] == 0) return;
  Detector detector(*this, evaluation);
  const std::int64_t count = suppression == Suppression::per_class
                                 ? detector.detect_per_class()
                                 : detector.detect_across_classes();
  *evaluation.outputs[3].as<float>() = static_cast<float>(count);
}

std::size_t DetectionPostProcess::scratch_bytes(Operands inputs) const {
  const ScratchCounts counts(*this, inputs);
  return counts.detections * sizeof(Detection) + counts.candidates * sizeof(Candidate) +
         counts.best_scores * sizeof(float);
}

std::int64_t DetectionPostProcess::work(Operands inputs, const TensorType& /*output*/) const {
  const std::int64_t anchors = inputs[0].shape()[1];
  const std::int64_t most = std::min(anchors, max_detections);
  if (suppression == Suppression::across_classes) return anchors * most;
  // Each class also sorts the detections so far, of which there are at most 2^17.
  constexpr std::int64_t kSortingDepth = 17;
  const std::int64_t sorted = std::min(checked_multiply(anchors, classes), 2 * max_detections);
  return checked_multiply(classes,
                          anchors * std::min(most, detections_per_class) + kSortingDepth * sorted);
}

}  // namespace pinnace::ops

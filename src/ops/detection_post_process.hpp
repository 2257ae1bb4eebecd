#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Decodes an SSD detector's boxes and suppresses those that overlap a better one.
///
/// Inputs, each real or quantized: encodings [1, anchors, 4 or more] as (y, x, height, width);
/// scores [1, anchors, classes], or classes + 1 with the background first; anchors [anchors, 4].
/// Outputs, all float32, for n = max_detections * max_classes_per_detection: boxes [1, n, 4] as
/// (top, left, bottom, right), classes [1, n], scores [1, n] and the count [1]. Unused slots are 0.
struct DetectionPostProcess {
  static constexpr OperatorTraits kTraits{.name = "DetectionPostProcess", .required_inputs = 3};

  enum class Suppression {
    across_classes,  ///< Once, on each box's best score: TFLite's "fast" mode.
    per_class,       ///< For each class apart: TFLite's "regular" mode.
  };

  Suppression suppression = Suppression::across_classes;
  std::int64_t classes = 1;
  std::int64_t max_detections = 10;
  std::int64_t max_classes_per_detection = 1;
  std::int64_t detections_per_class = 100;
  float score_threshold = 0;
  float iou_threshold = 0.5F;
  float y_scale = 10;
  float x_scale = 10;
  float height_scale = 5;
  float width_scale = 5;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::size_t scratch_bytes(Operands inputs) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

constexpr auto names_of(DetectionPostProcess::Suppression /*tag*/) {
  return std::to_array<std::string_view>({"across_classes", "per_class"});
}

}  // namespace pinnace::ops

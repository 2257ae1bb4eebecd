// Finds the objects in a photo with an SSD model, and draws a box around each.

#include <cmath>
#include <cstdint>
#include <iostream>
#include <memory>
#include <pinnace/pinnace.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "support.h"

namespace {

constexpr float kLowestScore = 0.6F;

bool takes_photo(const pinnace::Model& model) {
  if (model.inputs().size() != 1) return false;
  const pinnace::Shape& shape = model.inputs()[0].default_shape;
  return model.inputs()[0].type.dtype == pinnace::DataType::uint8 && shape.rank() == 4 &&
         shape[0] == 1 && shape[3] == 3;
}

/// Boxes [1, n, 4], classes [1, n], scores [1, n], and how many of the n are in use.
bool are_detections(const std::vector<pinnace::Tensor>& outputs) {
  if (outputs.size() != 4 || outputs[0].shape().rank() != 3) return false;
  const pinnace::Shape list{1, outputs[0].shape()[1]};
  return outputs[0].shape() == pinnace::Shape{1, list[1], 4} && outputs[1].shape() == list &&
         outputs[2].shape() == list && outputs[3].shape() == pinnace::Shape{1};
}

void detect(const std::string& model_path, const std::string& labels, const std::string& photo_path,
            const std::string& result_path) {
  const auto model = pinnace::Model::load(model_path);
  if (!takes_photo(model))
    throw std::runtime_error("expected one uint8 input [1, height, width, 3]");
  pinnace::Runner runner(pinnace::compile(model));

  const std::unique_ptr<Picture, void (*)(Picture*)> photo(picture_load(photo_path.c_str()),
                                                           picture_free);
  if (!photo) throw std::runtime_error("cannot read the picture " + photo_path);
  pinnace::Tensor image(pinnace::DataType::uint8, model.inputs()[0].default_shape);
  picture_stretch(photo.get(), image.shape()[1], image.shape()[2],
                  image.values<std::uint8_t>().data());

  const std::vector<pinnace::Tensor> outputs = runner.run({image});
  if (!are_detections(outputs))
    throw std::runtime_error("expected boxes, classes, scores and a count");
  const std::span<const float> boxes = outputs[0].values<float>();  // Throws for any other type.
  const std::span<const float> classes = outputs[1].values<float>();
  const std::span<const float> scores = outputs[2].values<float>();
  const float count = outputs[3].values<float>()[0];

  std::cout.precision(2);
  for (std::size_t i = 0; i < scores.size() && static_cast<float>(i) < count; ++i) {
    if (scores[i] < kLowestScore) continue;
    const char* label = read_label(labels.c_str(), std::lround(classes[i]));
    if (label == nullptr) throw std::runtime_error("cannot read the class's label from " + labels);
    std::cout << std::fixed << scores[i] << ' ' << label << '\n';
    picture_draw_box(photo.get(), &boxes[4 * i]);
  }
  if (!picture_save_png(photo.get(), result_path.c_str())) {
    throw std::runtime_error("cannot write " + result_path);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: detect MODEL LABELS PHOTO RESULT.png\n";
    return 2;
  }
  try {
    detect(argv[1], argv[2], argv[3], argv[4]);
  } catch (const std::exception& error) {  // pinnace::Error is one.
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

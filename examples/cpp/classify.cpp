// Says what a photo shows, with a classifier that is quantized to 8 bits.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <memory>
#include <pinnace/pinnace.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "support.h"

namespace {

using pinnace::DataType;

bool is_8_bit(const pinnace::TensorType& type) {
  return (type.dtype == DataType::uint8 || type.dtype == DataType::int8) &&
         type.quantization.scales.size() == 1;
}

bool is_classifier(const pinnace::Model& model) {
  if (model.inputs().size() != 1 || model.outputs().size() != 1) return false;
  const pinnace::Shape& image = model.inputs()[0].default_shape;
  const pinnace::TensorType& scores = model.outputs()[0].type;
  return is_8_bit(model.inputs()[0].type) && image.rank() == 4 && image[0] == 1 && image[3] == 3 &&
         is_8_bit(scores) && scores.shape.rank() == 2 && scores.shape[1] > 0;
}

pinnace::Tensor read_photo(const std::string& path, const pinnace::TensorInfo& input) {
  const std::unique_ptr<Picture, void (*)(Picture*)> photo(picture_load(path.c_str()),
                                                           picture_free);
  if (!photo) throw std::runtime_error("cannot read the picture " + path);
  pinnace::Tensor image(input.type.dtype, input.default_shape);
  auto* pixels = reinterpret_cast<std::uint8_t*>(image.bytes().data());
  picture_stretch(photo.get(), image.shape()[1], image.shape()[2], pixels);
  if (image.dtype() == DataType::int8) {
    for (std::byte& value : image.bytes()) value ^= std::byte{0x80};  // The pixel less 128.
  }
  return image;
}

template <class T>
std::vector<float> dequantize(const pinnace::Tensor& tensor, const pinnace::Quantization& by) {
  std::vector<float> real;
  for (const T stored : tensor.values<T>()) {
    real.push_back(by.scales[0] * static_cast<float>(stored - by.zero_points[0]));
  }
  return real;
}

void classify(const std::string& model_path, const std::string& labels, const std::string& photo) {
  const auto model = pinnace::Model::load(model_path);
  if (!is_classifier(model)) {
    throw std::runtime_error("expected an 8-bit model from [1, height, width, 3] to [1, classes]");
  }
  pinnace::Runner runner(pinnace::compile(model));
  const pinnace::Tensor output = runner.run({read_photo(photo, model.inputs()[0])})[0];

  const pinnace::Quantization& quantization = model.outputs()[0].type.quantization;
  const std::vector<float> scores = output.dtype() == DataType::int8
                                        ? dequantize<std::int8_t>(output, quantization)
                                        : dequantize<std::uint8_t>(output, quantization);
  const auto best = std::ranges::max_element(scores);
  const char* label = read_label(labels.c_str(), best - scores.begin());
  if (label == nullptr) throw std::runtime_error("cannot read the class's label from " + labels);
  std::cout.precision(2);
  std::cout << std::fixed << *best << ' ' << label << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: classify MODEL LABELS PHOTO\n";
    return 2;
  }
  try {
    classify(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {  // pinnace::Error is one.
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

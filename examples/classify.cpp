// Draws a ring and asks the demo's model what it is.
//
//     classify shapes/shapes.tflite shapes/labels.txt

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "pinnace/pinnace.hpp"

namespace {

constexpr int kSide = 32;

/// Orange on dark blue. The model takes each pixel less 128.
pinnace::Tensor draw_ring() {
  std::vector<std::int8_t> pixels;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      if (std::abs(std::hypot(x - kSide / 2, y - kSide / 2) - 9) < 2.5) {
        pixels.insert(pixels.end(), {120, 20, -100});
      } else {
        pixels.insert(pixels.end(), {-100, -90, -20});
      }
    }
  }
  return {{1, kSide, kSide, 3}, pixels};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: classify MODEL LABELS\n";
    return 2;
  }
  try {
    const auto model = pinnace::Model::load(argv[1]);
    const auto program = pinnace::compile(model, {.backends = {"cpu"}, .threads = 1});
    pinnace::Runner runner(program);
    const std::vector<pinnace::Tensor> outputs = runner.run({draw_ring()});

    const auto scores = outputs[0].values<std::int8_t>();
    const auto best = std::ranges::max_element(scores);
    const pinnace::Quantization& quantization = model.outputs()[0].type.quantization;
    const auto steps = static_cast<float>(*best - quantization.zero_points[0]);

    std::ifstream labels(argv[2]);
    std::string label;
    for (auto line = scores.begin(); line <= best; ++line) std::getline(labels, label);
    std::cout << label << ' ' << steps * quantization.scales[0] << '\n';
  } catch (const pinnace::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

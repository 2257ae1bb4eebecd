#include "timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnace::cli {
namespace {

/// None if a shape is not known until the model has run.
std::vector<Tensor> allocate_outputs(Runner& runner, const Model& model,
                                     const std::vector<Tensor>& inputs) {
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &Tensor::shape);
  std::vector<Tensor> outputs;
  for (const Shape& shape : runner.output_shapes(shapes)) {
    if (!shape.is_known()) return {};
    outputs.emplace_back(model.outputs()[outputs.size()].type.dtype, shape);
  }
  return outputs;
}

}  // namespace

double quantile(std::vector<double> samples, double fraction) {
  std::ranges::sort(samples);
  const double position = fraction * static_cast<double>(samples.size() - 1);
  const double below = std::floor(position);
  return std::lerp(samples[static_cast<std::size_t>(below)],
                   samples[static_cast<std::size_t>(std::ceil(position))], position - below);
}

Workload::Workload(Runner& runner, const Model& model, std::vector<Tensor> inputs)
    : runner_(runner),
      inputs_(std::move(inputs)),
      outputs_(allocate_outputs(runner, model, inputs_)),
      input_views_(inputs_.begin(), inputs_.end()) {
  for (Tensor& output : outputs_) output_views_.push_back(output);
}

void Workload::run() {
  if (outputs_.empty()) {
    runner_.run(input_views_);
  } else {
    runner_.run(input_views_, output_views_);
  }
}

std::vector<NodeTiming> Workload::time_nodes() {
  return outputs_.empty() ? runner_.time_nodes(input_views_)
                          : runner_.time_nodes(input_views_, output_views_);
}

double Workload::warm_up() {
  const auto warm = Clock::now() + std::chrono::milliseconds(100);
  const double first_ms = time_ms([&] { run(); });
  while (Clock::now() < warm) run();
  return first_ms;
}

}  // namespace pinnace::cli

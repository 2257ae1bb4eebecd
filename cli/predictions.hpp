#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pinnace/program.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// A table of the `top` detections, classes or kinds of pixel in `outputs`, named by a label file.
std::string describe_predictions(const Program& program, const std::vector<Tensor>& outputs,
                                 const std::string& labels_path, std::size_t top);

}  // namespace pinnace::cli

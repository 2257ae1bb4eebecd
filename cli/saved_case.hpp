#pragma once

#include <filesystem>
#include <vector>

#include "pinnace/model.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// Makes `folder` hold what a bug report needs: model.pinnace, input_0.npy, ... and expected_0.npy,
/// ... It removes the arrays of an earlier case that have higher numbers.
void save_case(const std::filesystem::path& folder, const Model& model,
               const std::vector<Tensor>& inputs, const std::vector<Tensor>& expected);

}  // namespace pinnace::cli

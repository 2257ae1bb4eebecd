#pragma once

#include <vector>

#include "arguments.hpp"
#include "pinnace/model.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace::cli {

/// What to do about an input that no --input names.
enum class Missing { refuse, make_up };

/// A tensor for each input of `model`, in its order.
std::vector<Tensor> read_inputs(const Model& model, const Arguments& arguments, Missing missing);

}  // namespace pinnace::cli

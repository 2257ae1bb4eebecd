#pragma once
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>
#include "pinnace/tensor.hpp"
#include "pinnace/types.hpp"
namespace pinnace {
struct CustomNode {
  std::string name;
  std::span<const std::byte> options;
  std::vector<TensorType> inputs;
  std::vector<TensorType> outputs;
};
struct CustomOperator {
  std::function<void(const CustomNode& node, std::span<const TensorView> inputs,
                     std::span<const MutableTensorView> outputs)>
      run;
  std::function<std::vector<Shape>(const CustomNode& node)> output_shapes;
};
}  // namespace pinnace

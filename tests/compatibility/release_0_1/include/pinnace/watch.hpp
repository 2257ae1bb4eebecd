#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include "pinnace/tensor.hpp"
#include "pinnace/types.hpp"
namespace pinnace {
struct WatchedTensor {
  std::string name;
  TensorType type;
  std::size_t graph = 0;
  std::optional<std::size_t> node;
  std::string node_name;
  std::size_t index = 0;
};
using Watcher = std::function<void(const WatchedTensor& tensor, const TensorView& elements)>;
}  // namespace pinnace

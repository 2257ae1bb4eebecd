#include <array>

#include "flat_tree.hpp"
#include "format.hpp"

namespace pinnace::fuzz {
namespace {

const FlatSchema kSchema("tflite");

/// By TensorType, with 0 for one that has no whole number of bytes.
constexpr auto kElementSizes =
    std::to_array<std::size_t>({4, 2, 4, 1, 8, 0, 1, 2, 8, 1, 8, 16, 8, 0, 0, 4, 2, 0, 2});

}  // namespace

Item decode(std::string_view file) { return kSchema.decode(file); }

void fit_constants(Item& root) {
  const std::vector<Item*> buffers = root.all("buffers");
  for (Item* subgraph : root.all("subgraphs")) {
    for (Item* tensor : subgraph->all("tensors")) {
      const std::uint64_t buffer = tensor->number("buffer");
      const std::uint64_t type = tensor->number("type");
      if (buffer >= buffers.size() || type >= kElementSizes.size()) continue;
      if (tensor->last("sparsity") != nullptr) continue;
      fit(buffers[buffer]->last("data"), tensor->all("shape"), kElementSizes[type]);
    }
  }
}

std::string encode(const Item& root, Dice* damaging) {
  std::string file = kSchema.encode(root);
  if (damaging != nullptr) damage(file, *damaging);
  return file;
}

}  // namespace pinnace::fuzz

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <tuple>

#include "passes/dimensions.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {

void merge_equal_lists(Graph& graph) {
  const Dimensions dimensions(graph);
  std::map<std::tuple<DataType, std::size_t, PartialSizes>, ValueId> firsts;
  for_each_site(graph, [&](const Site& site) {
    const std::optional<PartialSizes> list = dimensions.entries(site.result());
    if (!list || std::ranges::any_of(*list, [](const auto& entry) { return !entry; })) return;
    const TensorType& type = site.value(site.result()).type;
    ValueId& first =
        firsts.try_emplace({type.dtype, type.shape.rank(), *list}, site.result()).first->second;
    if (site.editor.producer(first) == nullptr) first = site.result();  // It has since been erased.
    if (first != site.result()) site.editor.bypass(site.node, first);
  });
}

}  // namespace pinnace::passes

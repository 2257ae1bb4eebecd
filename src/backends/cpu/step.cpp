#include "backends/cpu/step.hpp"

namespace pinnace::cpu {

StepInfo Step::describe(const Graph& graph) const {
  StepInfo whole = info;
  if (!chain.empty()) whole.describe_nodes(graph, chain);
  return whole;
}

}  // namespace pinnace::cpu

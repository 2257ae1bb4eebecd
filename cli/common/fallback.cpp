#include "fallback.hpp"

#include <algorithm>

#include "text.hpp"

namespace pinnace::cli {

void warn_of_fallback(const Program& program, const CompileOptions& options) {
  for (const std::string& notice : program.notices()) report("warning", notice);
  if (std::ranges::count(options.backends, "reference") != 0) return;
  std::vector<std::string> operators;
  std::size_t nodes = 0;
  for (const NodePlacement& node : program.placement()) {
    // Suppressing boxes is sorting and branching, for which the plain code is the intended one.
    if (node.backend != "reference" || node.op == kDetectionOperator) continue;
    ++nodes;
    if (std::ranges::count(operators, node.op) == 0) operators.push_back(node.op);
  }
  if (nodes == 0) return;
  report("warning",
         fmt::format("{} ({}) fell back to the slow reference backend; 'pinnace inspect' says why",
                     counted(nodes, "node"), join(operators)));
}

}  // namespace pinnace::cli

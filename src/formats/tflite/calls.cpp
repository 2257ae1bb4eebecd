#include "formats/tflite/calls.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>

#include "formats/tflite/table.hpp"
#include "graph/type_check.hpp"

namespace pinnace::tflite {
namespace {

/// Measures each subgraph once, however many operators call it.
class CallChecker {
 public:
  explicit CallChecker(const File& file) : file_(file) {}

  struct Extent {
    std::size_t depth = 0;  ///< The levels of calls within a subgraph.
    std::size_t size = 0;   ///< Its tensors and operators, and those of each call that it makes.
  };

  /// `level` counts the calls that lead to the subgraph.
  Extent measure(std::int64_t index, std::size_t level) {
    const auto [entry, is_new] = extents_.try_emplace(index);
    std::optional<Extent>& extent = entry->second;
    require(is_new || extent, "subgraph {} calls itself, directly or through others", index);
    if (level + extent.value_or(Extent{}).depth > kMaxNesting) {
      fail(ErrorCode::limit_exceeded, "subgraphs nest past the limit of {} levels", kMaxNesting);
    }
    if (is_new) extent = measure_anew(index, level);
    return *extent;
  }

 private:
  Extent measure_anew(std::int64_t index, std::size_t level) {
    const schema::SubGraph& source = table_at(file_.model().subgraphs(), index, "subgraph");
    Extent extent;
    for (const schema::Operator* op : list(source.operators())) {
      for (const std::int64_t callee : callees(file_, *op)) {
        const Extent inner = measure(callee, level + 1);
        extent = {std::max(extent.depth, inner.depth + 1), extent.size + inner.size};
        if (extent.size <= kMaxBodySize) continue;
        fail(ErrorCode::limit_exceeded,
             "the calls of subgraph {} expand past the limit of {} tensors and operators", index,
             kMaxBodySize);
      }
    }
    extent.size += std::size_t{1} + list(source.tensors()).size() + list(source.operators()).size();
    return extent;
  }

  const File& file_;
  std::map<std::int64_t, std::optional<Extent>> extents_;  ///< Empty while it is being measured.
};

}  // namespace

std::vector<std::int64_t> callees(const File& file, const schema::Operator& op) {
  const auto& codes = list(file.model().operator_codes());
  if (op.opcode_index() >= codes.size()) return {};  // Its lowering says where the fault is.
  const schema::OperatorCode& code = *codes[op.opcode_index()];
  const auto present = [&](const auto* options) {
    require(options != nullptr, "{} lacks the options that name its subgraphs",
            operator_name(code));
    return options;
  };
  switch (builtin_code(code)) {
    case schema::BuiltinOperator::IF: {
      const auto* options = present(op.builtin_options_as_IfOptions());
      return {options->then_subgraph_index(), options->else_subgraph_index()};
    }
    case schema::BuiltinOperator::WHILE: {
      const auto* options = present(op.builtin_options_as_WhileOptions());
      return {options->cond_subgraph_index(), options->body_subgraph_index()};
    }
    case schema::BuiltinOperator::CALL_ONCE:
      return {present(op.builtin_options_as_CallOnceOptions())->init_subgraph_index()};
    case schema::BuiltinOperator::STABLEHLO_COMPOSITE:
      return {present(op.builtin_options_2_as_StableHLOCompositeOptions())
                  ->decomposition_subgraph_index()};
    default: return {};
  }
}

void check_calls(const File& file, std::int64_t subgraph) {
  CallChecker(file).measure(subgraph, 0);
}

}  // namespace pinnace::tflite

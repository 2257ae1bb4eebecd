#include "passes/dimensions.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "graph/pattern.hpp"
#include "graph/type_check.hpp"
#include "ops/attention.hpp"
#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/compare.hpp"
#include "ops/concatenate.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/gather.hpp"
#include "ops/generate.hpp"
#include "ops/mat_mul.hpp"
#include "ops/normalize.hpp"
#include "ops/pool.hpp"
#include "ops/reduce.hpp"
#include "ops/repeat.hpp"
#include "ops/reshape.hpp"
#include "ops/rules.hpp"
#include "ops/select.hpp"
#include "ops/shape_of.hpp"
#include "ops/slice.hpp"
#include "ops/softmax.hpp"
#include "ops/transpose.hpp"
#include "passes/permutations.hpp"

namespace pinnace::passes {
namespace {

bool is_short_list(const TensorType& type) {
  return (type.dtype == DataType::int32 || type.dtype == DataType::int64) &&
         type.quantization.empty() && type.shape.rank() <= 1 && type.shape.is_known() &&
         type.shape.element_count() <= 2 * std::int64_t{kMaxRank};
}

/// All but the last `dropped`.
PartialSizes leading(const SymbolicShape& shape, std::ptrdiff_t dropped = 0) {
  return {shape.begin(), shape.end() - dropped};
}

/// The sizes, if none is missing.
std::optional<SymbolicShape> complete(const PartialSizes& sizes) {
  SymbolicShape shape;
  for (const std::optional<SymbolicSize>& size : sizes) {
    if (!size) return std::nullopt;
    shape.push_back(*size);
  }
  return shape;
}

PartialSizes forget_axes(PartialSizes sizes, const Ints& axes) {
  for (const std::int64_t axis : axes) sizes[ops::resolve_axis(axis, sizes.size())].reset();
  return sizes;
}

/// `sizes` has no missing entry.
PartialSizes drop_axes(PartialSizes sizes, const Ints& axes) {
  sizes = forget_axes(std::move(sizes), axes);
  std::erase(sizes, std::nullopt);
  return sizes;
}

PartialSizes insert_axes(const PartialSizes& sizes, const Ints& axes) {
  PartialSizes wider = forget_axes(PartialSizes(sizes.size() + axes.size(), SymbolicSize{}), axes);
  auto next = sizes.begin();
  for (std::optional<SymbolicSize>& size : wider) {
    if (size) size = *next++;
  }
  return wider;
}

/// The entries that a Gather or a Slice takes from a list of `count`, if they are fixed and valid.
std::optional<Ints> picked_entries(const Graph& graph, const Node& node, std::int64_t count) {
  const std::vector<Operand> inputs = graph.operands(node);
  if (std::any_of(inputs.begin() + 1, inputs.end(), [](Operand x) { return x && !x.is_known(); })) {
    return std::nullopt;
  }
  const auto* slice = node.op.as<ops::Slice>();
  if (slice == nullptr && !is_short_list(*inputs[1].type)) return std::nullopt;
  const ops::Slice::Run run = slice != nullptr ? slice->runs({inputs})[0] : ops::Slice::Run{};
  Ints picked(static_cast<std::size_t>(graph.type(node.outputs[0]).shape.element_count()));
  for (std::int64_t i = 0; i < std::ssize(picked); ++i) {
    picked[i] = slice != nullptr ? run.first + i * run.step : inputs[1].integer(i);
    if (picked[i] < 0 && slice == nullptr && node.op.as<ops::Gather>()->from_end) {
      picked[i] += count;
    }
    if (picked[i] < 0 || picked[i] >= count) return std::nullopt;
  }
  return picked;
}

}  // namespace

Dimensions::Dimensions(const Graph& graph) : graph_(graph) {
  for (const Node& node : graph.nodes) {
    if (node.outputs.size() != 1 || node.input(0) == kNoValue) continue;
    const TensorType& type = graph.type(node.outputs[0]);
    if (!type.shape.is_known()) define(node.outputs[0], follow_shape(node));
    if (pattern::is<ops::Compare>(node.op)) follow_comparison(node);
    if (!is_short_list(type)) continue;
    if (std::optional<PartialSizes> list = follow_list(node)) {
      lists_[node.outputs[0]] = std::move(*list);
    }
  }
}

const SymbolicShape& Dimensions::of(ValueId id) {
  const auto found = shapes_.find(id);
  return found != shapes_.end() ? found->second : define(id, {});
}

std::optional<PartialSizes> Dimensions::entries(ValueId id) const {
  const Operand list = graph_.values[id].operand();
  if (!is_short_list(*list.type)) return std::nullopt;
  if (const auto found = lists_.find(id); found != lists_.end()) return found->second;
  PartialSizes all(static_cast<std::size_t>(list.shape().element_count()));
  for (std::size_t i = 0; list.is_known() && i < all.size(); ++i)
    all[i] = SymbolicSize{list.integer(i)};
  return all;
}

SymbolicShape Dimensions::requested_by(const Node& reshape) {
  SymbolicShape shape = of(reshape.outputs[0]);
  const PartialSizes list = entries(reshape.inputs[1]).value_or(PartialSizes{});
  for (std::size_t axis = 0; axis < list.size(); ++axis) {
    if (list[axis] && list[axis]->factor > 0) shape[axis] = *list[axis];
  }
  return shape;
}

PartialSizes Dimensions::broadcast(PartialSizes a, PartialSizes b) {
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), SymbolicSize{1});
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::optional<SymbolicShape> pair = complete({a[i], b[i]});
    a[i] = pair ? symbols_.broadcast_of(pair->front(), pair->back()) : std::nullopt;
  }
  return a;
}

/// Any that it leaves out are new symbols, unless the type has them.
PartialSizes Dimensions::follow_shape(const Node& node) {
  using pattern::is;
  const Operator& op = node.op;
  if (op.role() == Role::elementwise) return follow_broadcast(node);
  if (is<ops::Reshape>(op)) return follow_reshape(node);
  if (is<ops::MatMul>(op)) return follow_product(node);
  if (is<ops::BroadcastTo>(op)) return entries(node.inputs[1]).value_or(PartialSizes{});
  if (is<ops::Concatenate>(op)) return follow_join(node);
  if (is<ops::Slice>(op)) return follow_slice(node);
  if (is<ops::Range>(op)) return follow_range(node);

  PartialSizes x = leading(of(node.inputs[0]));
  if (is<ops::Require, ops::Softmax, ops::Normalize>(op)) return x;
  if (is<ops::Convolution, ops::Pool>(op)) return {x[0]};
  if (is<ops::FullyConnected, ops::Attention>(op)) return forget_axes(x, {-1});
  if (const auto* transpose = op.as<ops::Transpose>()) return permuted(x, transpose->permutation);
  if (const auto* squeeze = op.as<ops::Squeeze>()) return drop_axes(x, squeeze->axes);
  if (const auto* unsqueeze = op.as<ops::Unsqueeze>()) return insert_axes(x, unsqueeze->axes);
  if (const auto* reduce = op.as<ops::Reduce>(); reduce != nullptr && node.input(1) == kNoValue) {
    return reduce->keep_dims ? forget_axes(x, reduce->axes) : drop_axes(x, reduce->axes);
  }
  if (const auto* gather = op.as<ops::Gather>(); gather != nullptr && gather->batch_dims == 0) {
    const SymbolicShape& indices = of(node.inputs[1]);
    const auto axis = static_cast<std::ptrdiff_t>(ops::resolve_axis(gather->axis, x.size()));
    x.insert(x.erase(x.begin() + axis), indices.begin(), indices.end());
    return x;
  }
  return {};
}

PartialSizes Dimensions::follow_reshape(const Node& node) {
  using enum SymbolTable::Formula;
  const SymbolicShape& x = of(node.inputs[0]);
  const bool zero_copies = node.op.as<ops::Reshape>()->zero_copies;
  PartialSizes sizes = entries(node.inputs[1]).value_or(PartialSizes{});
  // A list that is not wholly known goes by its id, after a number that no valid list holds.
  SymbolicShape operands = complete(sizes).value_or(SymbolicShape{{-2}, {node.inputs[1]}});
  operands.insert(operands.end(), {{zero_copies ? 1 : 0}, {-1}});
  operands.insert(operands.end(), x.begin(), x.end());
  SymbolicShape given;
  std::optional<SymbolicSize>* rest = nullptr;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    std::optional<SymbolicSize>& size = sizes[axis];
    if (!size) continue;
    if (size->factor < 0) {
      size.reset();
      rest = &size;
      continue;
    }
    // Past the axes of x there is nothing to copy, so a 0 is an error.
    const bool may_copy = zero_copies && axis < x.size();
    if (may_copy && size->is(0)) size = x[axis];
    if (!may_copy || size->is_known() || *size == x[axis]) {
      given.push_back(*size);
    } else if (!symbols_.is_zero_with(*size, x[axis])) {
      size = symbols_.derived(given_or_copy, {*size, x[axis]});
    }
  }
  if (rest != nullptr && given.size() + 1 == sizes.size()) *rest = quotient_of(x, given);
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    operands.push_back({static_cast<std::int64_t>(axis)});
    if (!sizes[axis]) sizes[axis] = symbols_.derived(reshaped, operands);
    operands.pop_back();
  }
  return sizes;
}

PartialSizes Dimensions::follow_join(const Node& node) {
  PartialSizes sizes = leading(of(node.inputs.back()));
  const std::size_t axis = ops::resolve_axis(node.op.as<ops::Concatenate>()->axis, sizes.size());
  SymbolicShape parts;
  parts.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) parts.push_back(of(id)[axis]);
  sizes[axis] = symbols_.sum_of(std::move(parts));
  return sizes;
}

PartialSizes Dimensions::follow_slice(const Node& node) {
  const auto& slice = *node.op.as<ops::Slice>();
  const SymbolicShape& x = of(node.inputs[0]);
  PartialSizes sizes = forget_axes(leading(x), slice.axes);
  const std::optional<PartialSizes> begins = entries(node.inputs[1]);
  const std::optional<PartialSizes> ends = entries(node.inputs[2]);
  if (!begins || !ends || node.input(3) != kNoValue) return sizes;
  for (std::size_t i = 0; i < slice.axes.size(); ++i) {
    const std::size_t axis = ops::resolve_axis(slice.axes[i], x.size());
    const SymbolicSize step{slice.steps.empty() ? 1 : slice.steps[i]};
    const std::optional<SymbolicShape> cut = complete({x[axis], (*begins)[i], (*ends)[i], step});
    if (!cut) continue;
    const bool takes_all = *cut == SymbolicShape{x[axis], {0}, x[axis], {1}};
    sizes[axis] = takes_all ? x[axis] : symbols_.derived(SymbolTable::Formula::sliced, *cut);
  }
  return sizes;
}

PartialSizes Dimensions::follow_range(const Node& node) const {
  const bool counts_from_zero = entries(node.inputs[0]) == PartialSizes{SymbolicSize{0}} &&
                                entries(node.inputs[2]) == PartialSizes{SymbolicSize{1}};
  return counts_from_zero ? entries(node.inputs[1]).value_or(PartialSizes{}) : PartialSizes{};
}

PartialSizes Dimensions::follow_product(const Node& node) {
  const auto& product = *node.op.as<ops::MatMul>();
  const SymbolicShape& a = of(node.inputs[0]);
  const SymbolicShape& b = of(node.inputs[1]);
  PartialSizes sizes = broadcast(leading(a, 2), leading(b, 2));
  sizes.emplace_back(a[a.size() - (product.transpose_a ? 1 : 2)]);
  sizes.emplace_back(b[b.size() - (product.transpose_b ? 2 : 1)]);
  return sizes;
}

PartialSizes Dimensions::follow_broadcast(const Node& node) {
  PartialSizes sizes;
  for (const ValueId id : node.inputs) {
    if (id != kNoValue) sizes = broadcast(std::move(sizes), leading(of(id)));
  }
  return sizes;
}

std::optional<PartialSizes> Dimensions::follow_list(const Node& node) {
  using pattern::is;
  if (is<ops::ShapeOf>(node.op)) return leading(of(node.inputs[0]));
  if (is<ops::Binary>(node.op)) return follow_arithmetic(node);
  if (is<ops::Select>(node.op)) return follow_choice(node);
  std::optional<PartialSizes> list = entries(node.inputs[0]);
  if (!list || is<ops::Reshape, ops::Squeeze, ops::Unsqueeze>(node.op)) return list;
  if (const auto* cast = node.op.as<ops::Cast>()) {
    const IntegerRange range = range_of(cast->to);
    const auto is_wrapped = [&](const std::optional<SymbolicSize>& size) {
      return size && (size->factor < range.min || size->factor > range.max);
    };
    return std::ranges::any_of(*list, is_wrapped) ? std::nullopt : list;
  }
  if (is<ops::Concatenate, ops::BroadcastShapes>(node.op)) {
    for (std::size_t i = 1; i < node.inputs.size(); ++i) {
      const std::optional<PartialSizes> next = entries(node.inputs[i]);
      if (!next) return std::nullopt;
      if (is<ops::BroadcastShapes>(node.op)) return broadcast(*list, *next);
      list->insert(list->end(), next->begin(), next->end());
    }
    return list;
  }
  if (!is<ops::Gather, ops::Slice>(node.op)) return std::nullopt;
  const std::optional<Ints> picked = picked_entries(graph_, node, std::ssize(*list));
  if (!picked) return std::nullopt;
  PartialSizes part;
  part.reserve(picked->size());
  for (const std::int64_t index : *picked) part.push_back((*list)[index]);
  return part;
}

std::optional<PartialSizes> Dimensions::follow_arithmetic(const Node& node) {
  using enum ops::Binary::Kind;
  const std::optional<PartialSizes> a = entries(node.inputs[0]);
  const std::optional<PartialSizes> b = entries(node.inputs[1]);
  if (!a || !b || a->size() != 1 || b->size() != 1) return std::nullopt;
  const std::optional<SymbolicShape> pair = complete({a->front(), b->front()});
  // In int32 the result could wrap around.
  if (!pair || graph_.type(node.outputs[0]).dtype != DataType::int64) return std::nullopt;
  switch (node.op.as<ops::Binary>()->kind) {
    case add: return PartialSizes{symbols_.sum_of(*pair)};
    case multiply: return PartialSizes{product_of(*pair)};
    default: return std::nullopt;
  }
}

/// PyTorch looks for -1 among the dimensions that it expands to.
void Dimensions::follow_comparison(const Node& node) {
  const auto have_sign = [&](ValueId id, bool is_negative) {
    const std::optional<PartialSizes> list = entries(id);
    return list && std::ranges::all_of(*list, [&](const std::optional<SymbolicSize>& size) {
             return size && (size->factor < 0) == is_negative;
           });
  };
  if (node.op.as<ops::Compare>()->kind == ops::Compare::Kind::equal &&
      have_sign(node.inputs[0], false) && have_sign(node.inputs[1], true)) {
    never_true_.insert(node.outputs[0]);
  }
}

std::optional<PartialSizes> Dimensions::follow_choice(const Node& node) const {
  const bool takes_last = never_true_.contains(node.inputs[0]) &&
                          graph_.type(node.inputs[2]).shape == graph_.type(node.outputs[0]).shape;
  return takes_last ? entries(node.inputs[2]) : std::nullopt;
}

const SymbolicShape& Dimensions::define(ValueId id, PartialSizes sizes) {
  const Shape& known = graph_.type(id).shape;
  sizes.resize(known.rank());
  SymbolicShape& shape = shapes_[id];
  shape.reserve(known.rank());
  for (std::size_t axis = 0; axis < known.rank(); ++axis) {
    if (known[axis] != kUnknown) {
      shape.push_back({known[axis]});
    } else if (sizes[axis] && sizes[axis]->factor >= 0) {
      shape.push_back(std::move(*sizes[axis]));
    } else {
      shape.push_back(symbols_.fresh());
    }
  }
  return shape;
}

void for_each_site_with_dimensions(Graph& graph,
                                   FunctionRef<void(const Site&, Dimensions&)> visit) {
  Dimensions dimensions(graph);
  for_each_site(graph, [&](const Site& site) { visit(site, dimensions); });
}

}  // namespace pinnace::passes

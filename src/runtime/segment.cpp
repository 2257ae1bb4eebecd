#include "runtime/segment.hpp"

#include <algorithm>
#include <utility>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "runtime/cutting.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {

Segment::Segment(Body graph, const Target& target, std::size_t threads)
    : graph_(std::move(graph)),
      threads_(threads),
      sets_shape_(find_inputs_that_set_shapes(*graph_)),
      placed_(graph_, target) {}

std::shared_ptr<const GraphPlan> Segment::plan(const PlanKey& key) const {
  std::shared_ptr<const GraphPlan> found = plans_.find(key);
  if (!found) {
    found = make_plan(key);
    plans_.add(key, found);
  }
  return found;
}

std::size_t Segment::threads_for(const Plan& plan) const {
  return std::min(threads_, plan.useful_threads());
}

std::unique_ptr<const GraphPlan> Segment::make_plan(const PlanKey& key) const {
  const tracing::Span span(
      [&] { return tracing::Label("plan", "plan").with("shapes", join(key.shapes)); });
  std::vector<Value> inputs;
  std::span<const std::byte> elements = key.elements;
  for (std::size_t i = 0; i < graph_->inputs.size(); ++i) {
    Value& input = inputs.emplace_back(graph_->values[graph_->inputs[i]]);
    input.type.shape = key.shapes[i];
    if (!sets_shape_[i]) continue;
    input.constant = Bytes::copy_of(elements.first(byte_size(input.type)));
    elements = elements.subspan(input.constant.size());
  }
  std::vector<Operand> operands(inputs.size());
  std::ranges::transform(inputs, operands.begin(), &Value::operand);
  return placed_.plan(operands, threads_);
}

}  // namespace pinnace

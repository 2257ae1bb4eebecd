#include "host_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "pinnace/error.hpp"

namespace pinnace::litert {

void check(abi::Status status, const char* task) {
  if (status == abi::Status::ok) return;
  throw Error(ErrorCode::backend_failed, fmt::format("LiteRT has failed to {}", task));
}

std::string HostNode::operator_name() const {
  if (is_custom() && registration.custom_name != nullptr) return registration.custom_name;
  const std::string name = schema::EnumNameBuiltinOperator(code());
  return name.empty() ? fmt::format("built-in #{}", registration.builtin_code) : name;
}

std::vector<int> HostNode::given_inputs() const {
  std::vector<int> tensors;
  std::ranges::remove_copy(elements(node.inputs), std::back_inserter(tensors), abi::kOmitted);
  return tensors;
}

HostGraph::HostGraph(abi::Context& context) : context_(context), producers_(context.tensor_count) {
  const abi::Array<int>* plan = nullptr;
  check(context.get_execution_plan(&context, &plan), "list its nodes");
  nodes_.reserve(elements(plan).size());
  for (const int index : elements(plan)) {
    const abi::Node* node = nullptr;
    const abi::Registration* registration = nullptr;
    check(context.get_node(&context, index, &node, &registration), "describe a node");
    positions_.resize(std::max<std::size_t>(positions_.size(), index + 1));
    positions_[index] = nodes_.size();
    nodes_.push_back({index, *node, *registration});
    for (const int output : nodes_.back().outputs()) {
      if (output != abi::kOmitted) producers_.at(output) = &nodes_.back();
    }
  }
}

const abi::Tensor& HostGraph::tensor(int index) const {
  if (index < 0 || static_cast<std::size_t>(index) >= tensor_count()) {
    decline(fmt::format("there is no tensor {}", index));
  }
  return context_.tensors[index];
}

bool HostGraph::is_constant(int index) const {
  return tensor(index).allocation == abi::Allocation::constant;
}

std::vector<int> HostGraph::indices(std::span<const Position> nodes) const {
  std::vector<int> result(nodes.size());
  std::ranges::transform(nodes, result.begin(), [&](Position at) { return nodes_[at].index; });
  return result;
}

std::vector<Subset> HostGraph::group(std::span<const Position> nodes) const {
  const abi::Subset* first = nullptr;
  int count = 0;
  check(context_.preview_subsets(&context_, make_array(indices(nodes)).get(), &first, &count),
        "group nodes");
  std::vector<Subset> subsets;
  for (const abi::Subset& each : std::span(first, count)) {
    Subset& subset = subsets.emplace_back();
    for (const int index : elements(each.nodes)) subset.nodes.push_back(positions_.at(index));
    std::ranges::copy(elements(each.outputs), std::back_inserter(subset.outputs));
  }
  return subsets;
}

}  // namespace pinnace::litert

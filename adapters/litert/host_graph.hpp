#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tensors.hpp"

namespace pinnace::litert {

struct HostNode {
  int index;  ///< The host's.
  const abi::Node& node;
  const abi::Registration& registration;

  schema::BuiltinOperator code() const {
    return schema::BuiltinOperator{registration.builtin_code};
  }
  bool is_custom() const { return code() == schema::BuiltinOperator::CUSTOM; }

  /// Such as "CONV_2D", or the name of a custom operator.
  std::string operator_name() const;

  /// The tensors that it reads, less those that are left out.
  std::vector<int> given_inputs() const;
  std::span<const int> outputs() const { return elements(node.outputs); }
};

/// A place in HostGraph::nodes.
using Position = std::size_t;

/// Nodes that the host would make one, and the tensors that it expects them to write.
struct Subset {
  std::vector<Position> nodes;
  std::vector<int> outputs;
};

/// A subgraph that the host offers. It is valid until nodes are replaced.
class HostGraph {
 public:
  explicit HostGraph(abi::Context& context);

  abi::Context& context() const { return context_; }

  /// In an order in which they can run.
  const std::vector<HostNode>& nodes() const { return nodes_; }

  std::size_t tensor_count() const { return context_.tensor_count; }
  const abi::Tensor& tensor(int index) const;
  bool is_constant(int index) const;

  /// Null for an input, a constant or a variable.
  const HostNode* producer(int tensor) const { return producers_.at(tensor); }
  Position position(const HostNode& node) const { return &node - nodes_.data(); }

  /// How the host would group these nodes.
  std::vector<Subset> group(std::span<const Position> nodes) const;

  /// The host's indices for these nodes.
  std::vector<int> indices(std::span<const Position> nodes) const;

 private:
  abi::Context& context_;
  std::vector<HostNode> nodes_;
  std::vector<Position> positions_;  ///< By the host's index.
  std::vector<const HostNode*> producers_;
};

/// Throws if a call of the host has failed.
void check(abi::Status status, const char* task);

}  // namespace pinnace::litert

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host_graph.hpp"
#include "partition.hpp"

namespace pinnace::litert {

/// Chooses the nodes to take from a subgraph, and compiles them.
///
/// Whether nodes can run is asked by compiling the partitions that they would form, and those
/// programs are kept. So a graph that is supported is compiled once, and the nodes of a partition
/// are tried one by one only if it fails.
class Selection {
 public:
  Selection(const HostGraph& graph, std::shared_ptr<const Settings> settings);

  /// The host's indices of the nodes that are taken.
  std::vector<int> taken() const { return graph_.indices(taken_); }

  /// A line for each node that is not, with the reason.
  std::vector<std::string> left() const;

  /// A line for each partition, with its backends.
  std::vector<std::string> placed() const;

  /// The partitions, by the host's index of their first node.
  using Partitions = std::map<int, std::unique_ptr<Partition>>;
  Partitions release();

 private:
  struct Candidate {
    Subset subset;
    std::unique_ptr<Partition> partition;
  };

  void find_takers();
  Piece piece_of(const std::vector<Position>& nodes, std::span<const int> outputs) const;
  void regroup();
  void try_to_compile(const Piece& piece, Candidate& candidate);
  bool refuse_those_that_fail_alone(const Piece& piece);
  void refuse_the_slow(const Piece& piece, const Partition& partition);

  bool is_unpacked(int tensor) const;

  const HostGraph& graph_;
  std::shared_ptr<const Settings> settings_;
  std::vector<std::optional<std::string>> refusals_;
  std::vector<bool> is_graph_output_;

  /// By node: whether it only expands a constant, such as float16 or sparse weights. Each partition
  /// has its own copy of those that it needs, so that weights never pass between partitions.
  std::vector<bool> unpacks_;

  std::vector<Position> taken_;
  std::multimap<Piece, Candidate> candidates_;  ///< Those that only unpack have empty pieces.
};

}  // namespace pinnace::litert

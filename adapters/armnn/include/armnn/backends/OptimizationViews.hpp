#pragma once

#include <utility>
#include <vector>

#include "armnn/INetwork.hpp"
#include "armnn/backends/SubgraphView.hpp"

namespace armnn {

/// What a backend makes of a subgraph.
class OptimizationViews {
 public:
  /// The slots of the two correspond by position.
  struct SubstitutionPair {
    SubgraphView m_SubstitutableSubgraph;
    SubgraphView m_ReplacementSubgraph;
  };
  using Subgraphs = std::vector<SubgraphView>;
  using Substitutions = std::vector<SubstitutionPair>;

  /// Backends pass their model options. None bears on the layers that are added here.
  OptimizationViews(const NetworkOptions& /*options*/ = {}) {}

  void AddSubstitution(SubstitutionPair&& pair) { substitutions_.push_back(std::move(pair)); }
  /// These layers go to the next backend.
  void AddFailedSubgraph(SubgraphView&& view) { failed_.push_back(std::move(view)); }
  /// These get a workload each.
  void AddUntouchedSubgraph(SubgraphView&& view) { untouched_.push_back(std::move(view)); }
  /// The backend has connected other layers around these.
  void AddDeletedSubgraph(SubgraphView&& view) { deleted_.push_back(std::move(view)); }

  const Substitutions& GetSubstitutions() const { return substitutions_; }
  const Subgraphs& GetFailedSubgraphs() const { return failed_; }
  const Subgraphs& GetUntouchedSubgraphs() const { return untouched_; }
  const Subgraphs& GetDeletedSubgraphs() const { return deleted_; }
  Substitutions& GetSubstitutions() { return substitutions_; }
  Subgraphs& GetFailedSubgraphs() { return failed_; }
  Subgraphs& GetUntouchedSubgraphs() { return untouched_; }

  /// Whether each layer of `original` is in just one list, and each substitution has as many slots
  /// as what it replaces.
  bool Validate(const SubgraphView& original) const;

  /// Where to add the layers of replacements.
  INetwork* GetINetwork() { return network_.get(); }
  INetwork& GetINetworkRef() { return *network_; }

 private:
  INetworkPtr network_ = INetwork::Create();
  Substitutions substitutions_;
  Subgraphs failed_;
  Subgraphs untouched_;
  Subgraphs deleted_;
};

}  // namespace armnn

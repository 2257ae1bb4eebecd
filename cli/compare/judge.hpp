#pragma once

#include <map>
#include <string>
#include <vector>

#include "rounding.hpp"

namespace pinnace::cli::compare {

struct Verdict {
  enum class Kind { within_bounds, refused, strays };

  Kind kind = Kind::within_bounds;
  std::string message;          ///< Why the piece was refused, or what is wrong with its results.
  std::optional<double> error;  ///< The largest relative error of its outputs, if it ran.
};

/// Runs pieces on their backend, with the inputs that they had in one visit of "reference".
class Judge {
 public:
  /// Both outlive it.
  Judge(const Visit& visit, const CompileOptions& options) : visit_(visit), options_(options) {}

  Verdict operator()(Piece piece);

  const Visit& visit() const { return visit_; }

 private:
  /// A quick bound leaves out what takes several runs of "reference", and so is never the wider.
  enum class Effort { quick, full };

  std::optional<std::string> find_fault(Piece piece, const Case& cut,
                                        const std::vector<Tensor>& got);
  std::vector<Bounds> bounds_of(Piece piece, Effort effort);
  const std::vector<Bounds>& own_bounds(const NodePlacement& node, const Call& call);

  const Visit& visit_;
  const CompileOptions& options_;
  std::map<const NodePlacement*, std::vector<Bounds>> own_bounds_;  ///< Of the latest few nodes.
};

}  // namespace pinnace::cli::compare

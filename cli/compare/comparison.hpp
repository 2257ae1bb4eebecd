#pragma once

// What `pinnace compare` finds.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "piece.hpp"

namespace pinnace::cli::compare {

inline constexpr double kLargestFloat16 = 65504;

/// Errors are roots of mean squares, relative to that of the reference's result.
struct NodeReport {
  std::optional<std::string> not_compared;  ///< Why not.
  std::optional<double> error_alone;        ///< Given the reference's inputs.
  std::optional<double> error_in_model;     ///< With the errors of all before it.
  bool strays = false;

  bool has_nan = false;
  double largest = 0;      ///< The largest magnitude of its floats.
  double largest_sum = 0;  ///< For a mean, that of its total before the division.

  bool overflows_float16() const { return std::max(largest, largest_sum) > kLargestFloat16; }
};

struct Fault {
  enum class Kind {
    node,    ///< It strays alone.
    fusion,  ///< Each of these nodes is right alone, but not all together.
    model,   ///< No piece strays, but the whole model does.
    passes,  ///< On "reference", optimization changes the outputs.
  };

  Kind kind = Kind::node;
  std::vector<std::size_t> nodes;
  std::string message;
  std::optional<Case> repeat;  ///< A small model with the fault, if there is one.
};

struct Comparison {
  Program program;                    ///< On the backends under test.
  std::vector<NodePlacement> placed;  ///< Its nodes.
  std::size_t runs = 1;

  std::vector<NodeReport> nodes;
  std::vector<std::optional<double>> output_errors;  ///< Of a run in which nothing is watched.
  std::vector<Fault> faults;                         ///< The first is the one to look at.

  std::size_t chains_compared = 0;
  std::optional<std::string> replay;  ///< The command that shows the first fault again.

  std::size_t nodes_compared() const;
};

/// Compares the backends of `options` with "reference".
Comparison compare_backends(const Model& model, const std::vector<Tensor>& inputs,
                            const CompileOptions& options);

std::string comparison_text(const Comparison& comparison);

/// Such as "node 4 (Convolution 'stem') strays on cpu".
std::string headline(const Comparison& comparison, const Fault& fault);

}  // namespace pinnace::cli::compare

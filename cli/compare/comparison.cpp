#include "comparison.hpp"

#include <algorithm>
#include <utility>

#include "chains.hpp"
#include "judge.hpp"
#include "operators.hpp"
#include "outputs.hpp"
#include "pinnace/error.hpp"
#include "text.hpp"

namespace pinnace::cli::compare {
namespace {

/// State starts as zeros, which would hide a fault in all that multiplies it.
constexpr std::size_t kRunsWithState = 3;

std::optional<std::string> why_not_compared(const NodePlacement& node, const Recording& expected) {
  if (node.backend == "runtime") return "the runtime runs it";
  if (node.backend == "reference") {
    std::string why = "it runs on reference";
    for (const auto& [backend, reason] : node.refusals) {
      why += fmt::format("; {}: {}", backend, reason);
    }
    return why;
  }
  if (expected.visits[node.graph].empty()) return "these inputs never reach it";
  return std::nullopt;
}

/// Tries each node, and each chain whose nodes have passed, on the reference's inputs.
class PieceChecker {
 public:
  PieceChecker(Comparison& comparison, const Recording& expected, const CompileOptions& options)
      : comparison_(comparison), expected_(expected) {
    for (const std::vector<Visit>& visits : expected.visits) {
      std::vector<Judge>& judges = judges_.emplace_back();
      for (const Visit& visit : visits) judges.emplace_back(visit, options);
    }
  }

  void check_all() {
    const std::vector<std::vector<Chain>> chains =
        find_chains(comparison_.placed, comparison_.program.graphs());
    is_cleared_.resize(chains.size());
    for (std::size_t i = 0; i < chains.size(); ++i) {
      check_node(comparison_.placed[i]);
      for (const Chain& chain : chains[i]) check_chain(chain);
    }
  }

 private:
  std::size_t position(const NodePlacement* node) const { return node - comparison_.placed.data(); }

  void check_node(const NodePlacement& node) {
    NodeReport& report = comparison_.nodes[position(&node)];
    report.not_compared = why_not_compared(node, expected_);
    if (report.not_compared) return;
    const Chain alone{&node};
    for (Judge& judge : judges_[node.graph]) {
      const Verdict verdict = judge(alone);
      report.error_alone = std::max(report.error_alone, verdict.error);
      if (verdict.kind == Verdict::Kind::within_bounds) continue;
      if (verdict.kind == Verdict::Kind::refused) {
        report.not_compared = verdict.message;
      } else {
        add_fault(Fault::Kind::node, alone, judge, verdict);
      }
      return;
    }
    is_cleared_[position(&node)] = true;
  }

  void check_chain(Piece chain) {
    const auto is_cleared = [&](const NodePlacement* node) { return is_cleared_[position(node)]; };
    if (!std::ranges::all_of(chain, is_cleared)) return;
    for (Judge& judge : judges_[chain.back()->graph]) {
      Verdict verdict = judge(chain);
      if (verdict.kind == Verdict::Kind::refused) return;
      if (verdict.kind == Verdict::Kind::within_bounds) continue;
      const Piece least = shorten(chain, judge, verdict);
      add_fault(Fault::Kind::fusion, least, judge, verdict);
      break;
    }
    ++comparison_.chains_compared;
  }

  /// The shortest part of `chain` that strays too. `verdict` becomes that part's.
  static Piece shorten(Piece chain, Judge& judge, Verdict& verdict) {
    for (std::size_t length = 2; length < chain.size(); ++length) {
      for (std::size_t first = 0; first + length <= chain.size(); ++first) {
        Verdict of_part = judge(chain.subspan(first, length));
        if (of_part.kind != Verdict::Kind::strays) continue;
        verdict = std::move(of_part);
        return chain.subspan(first, length);
      }
    }
    return chain;
  }

  void add_fault(Fault::Kind kind, Piece piece, const Judge& judge, const Verdict& verdict) {
    Fault fault{.kind = kind, .message = verdict.message};
    if (comparison_.faults.empty()) fault.repeat = cut_out(piece, judge.visit());
    for (const NodePlacement* node : piece) {
      fault.nodes.push_back(position(node));
      comparison_.nodes[position(node)].strays = true;
      is_cleared_[position(node)] = false;
    }
    comparison_.faults.push_back(std::move(fault));
  }

  Comparison& comparison_;
  const Recording& expected_;
  std::vector<std::vector<Judge>> judges_;  ///< By graph, one for each visit.
  std::vector<bool> is_cleared_;            ///< By node.
};

void note_extremes(Comparison& comparison, const Recording& recording) {
  for (std::size_t i = 0; i < comparison.nodes.size(); ++i) {
    const NodePlacement& node = comparison.placed[i];
    NodeReport& report = comparison.nodes[i];
    report.has_nan = report.has_nan || recording.extremes[i].has_nan;
    report.largest = std::max(report.largest, recording.extremes[i].largest);
    if (report.largest != 0 && is_one_of(node, {"Pool average", "Reduce mean"}) &&
        !recording.visits[node.graph].empty()) {
      const Call call(node, recording.visits[node.graph].back());
      report.largest_sum = report.largest * terms_of_sum(call);
    }
  }
}

void note_growth(Comparison& comparison, const Recording& got, const Recording& expected) {
  for (std::size_t i = 0; i < comparison.nodes.size(); ++i) {
    const NodePlacement& node = comparison.placed[i];
    std::optional<double>& error = comparison.nodes[i].error_in_model;
    for (const auto& [name, type, constant] : node.outputs) {
      const Tensor* ours = got.latest(node.graph, name);
      const Tensor* theirs = expected.latest(node.graph, name);
      if (ours == nullptr || theirs == nullptr) continue;
      error = std::max(error.value_or(0), distance(*ours, *theirs, type.quantization).relative());
    }
  }
}

/// Runs the whole model on the backends, with every tensor watched and with none.
std::optional<Fault> run_whole_model(Comparison& comparison, const Workload& workload,
                                     const CompileOptions& options, const Recording& expected) try {
  // A wrong result may keep a loop from ending.
  const Recording unfused = record(workload, options, 16 * expected.tensors_made + 1000);
  note_extremes(comparison, unfused);
  note_growth(comparison, unfused, expected);

  const std::vector<Tensor> got = workload.run(comparison.program);
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Quantization& quantization = workload.model.outputs()[i].type.quantization;
    comparison.output_errors[i] = distance(got[i], expected.outputs[i], quantization).relative();
  }
  return find_fault_of_whole_model(comparison, options.reduced_precision, got, unfused.outputs,
                                   expected.outputs);
} catch (const Error& error) {
  // The same inputs have run on "reference", so they are not to blame.
  if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::unsupported) throw;
  return Fault{.kind = Fault::Kind::model, .message = fmt::format("it fails: {}", error.what())};
}

}  // namespace

std::size_t Comparison::nodes_compared() const {
  return std::ranges::count_if(nodes, [](const NodeReport& node) { return !node.not_compared; });
}

Comparison compare_backends(const Model& model, const std::vector<Tensor>& inputs,
                            const CompileOptions& options) {
  Comparison comparison{compile(model, options)};
  comparison.placed = comparison.program.placement();
  comparison.nodes.resize(comparison.placed.size());
  comparison.output_errors.resize(model.outputs().size());
  if (std::ranges::count(comparison.placed, "ReadVariable", &NodePlacement::op) != 0) {
    comparison.runs = kRunsWithState;
  }

  // The passes know no backend, so every program here has the same nodes and tensors.
  const Workload workload{model, inputs, comparison.runs};
  const Recording expected = record(workload, on_reference(options.optimize));
  note_extremes(comparison, expected);
  PieceChecker(comparison, expected, options).check_all();

  const std::optional<Fault> of_whole = run_whole_model(comparison, workload, options, expected);
  if (of_whole && comparison.faults.empty()) comparison.faults.push_back(*of_whole);
  if (options.optimize) {
    if (const auto fault = find_fault_of_passes(comparison, workload, expected)) {
      comparison.faults.push_back(*fault);
    }
  }
  return comparison;
}

}  // namespace pinnace::cli::compare

#include "judge.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "operators.hpp"
#include "pinnace/error.hpp"
#include "sensitivity.hpp"
#include "text.hpp"

namespace pinnace::cli::compare {
namespace {

/// Pieces come in the graph's order and overlap, and the bounds of a sum are slow to find.
constexpr std::size_t kNodesRemembered = 16;

CompileOptions alone_on(const std::string& backend, CompileOptions options) {
  options.backends = {backend};
  options.backend_hints.clear();
  std::erase_if(options.backend_options, [&](const auto& own) { return own.first != backend; });
  options.strict = true;
  options.optimize = false;
  return options;
}

bool has_same_bytes(const Tensor& a, const Tensor& b) {
  return std::ranges::equal(a.bytes(), b.bytes());
}

bool is_within(double got, double expected, double bound) {
  if (std::isfinite(expected)) return std::abs(got - expected) <= bound || std::isinf(bound);
  if (std::isinf(bound)) return !std::isfinite(got);
  return std::isnan(expected) ? std::isnan(got) : got == expected;
}

Shape index_at(const Shape& shape, std::size_t position) {
  auto rest = static_cast<std::int64_t>(position);
  Shape index = shape;
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    index[axis] = rest % shape[axis];
    rest /= shape[axis];
  }
  return index;
}

/// Describes the first number that is out of its bound, and counts all that are.
std::optional<std::string> find_excess(const Tensor& got, const Tensor& expected,
                                       const Bounds& bounds) {
  const Numbers ours = numbers_of(got);
  const Numbers theirs = numbers_of(expected);
  const std::size_t size = size_of(got.dtype());
  const auto is_right = [&](std::size_t i) {
    if (holds_floats(got.dtype()) || bounds[i] != 0)
      return is_within(ours[i], theirs[i], bounds[i]);
    // Two 64-bit integers may be one double.
    return std::memcmp(&got.bytes()[i * size], &expected.bytes()[i * size], size) == 0;
  };
  std::size_t first = 0;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (!is_right(i) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return std::nullopt;
  const std::size_t element = got.dtype() == DataType::complex64 ? first / 2 : first;
  return fmt::format("at {}: got {:.9g}, expected {:.9g}, bound {:.3g}; {} of {} wrong",
                     to_string(index_at(got.shape(), element)), ours[first], theirs[first],
                     bounds[first], wrong, ours.size());
}

/// A stable algorithm gives the exact result for inputs that are off by a few roundings. Where a
/// node is ill conditioned, that allows more than its own roundings do.
void add_rounding_of_inputs(const Call& call, bool reduced_precision, std::span<Bounds> of_inputs) {
  if (is_exact_on_floats(call.node) || can_jump(call.node)) return;
  for (std::size_t input = 0; input < of_inputs.size(); ++input) {
    if (!call.inputs[input] || !holds_floats(call.inputs[input]->dtype())) continue;
    const double unit = rounding_unit(call.inputs[input]->dtype(), reduced_precision);
    const Numbers numbers = numbers_of(*call.inputs[input]);
    of_inputs[input].resize(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      of_inputs[input][i] += unit * std::abs(numbers[i]);
    }
  }
}

}  // namespace

Verdict Judge::operator()(Piece piece) {
  const Case cut = cut_out(piece, visit_);
  std::vector<Tensor> got;
  try {
    const Program program = compile(cut.model, alone_on(piece.back()->backend, options_));
    got = Workload{cut.model, cut.inputs}.run(program);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory) throw;
    if (error.code() == ErrorCode::unsupported) return {Verdict::Kind::refused, error.what()};
    return {Verdict::Kind::strays, fmt::format("it fails: {}", error.what())};
  }
  double error = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Quantization& quantization = piece.back()->outputs[i].type.quantization;
    error = std::max(error, distance(got[i], cut.expected[i], quantization).relative());
  }
  const std::optional<std::string> fault = find_fault(piece, cut, got);
  return {fault ? Verdict::Kind::strays : Verdict::Kind::within_bounds, fault.value_or(""), error};
}

std::optional<std::string> Judge::find_fault(Piece piece, const Case& cut,
                                             const std::vector<Tensor>& got) {
  if (std::ranges::equal(got, cut.expected, has_same_bytes)) return std::nullopt;
  const auto find_with = [&](Effort effort) -> std::optional<std::string> {
    const std::vector<Bounds> bounds = bounds_of(piece, effort);
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (const auto excess = find_excess(got[i], cut.expected[i], bounds[i])) {
        return fmt::format("output {} {}", i, *excess);
      }
    }
    return std::nullopt;
  };
  return find_with(Effort::quick) ? find_with(Effort::full) : std::nullopt;
}

std::vector<Bounds> Judge::bounds_of(Piece piece, Effort effort) {
  std::map<std::string, Bounds> inherited;
  std::vector<Bounds> of_outputs;
  for (const NodePlacement* node : piece) {
    const Call call(*node, visit_);
    std::vector<Bounds> of_inputs;
    of_inputs.reserve(node->inputs.size());
    for (const std::optional<GraphTensor>& input : node->inputs) {
      of_inputs.push_back(input ? inherited[input->name] : Bounds());
    }
    if (effort == Effort::full) add_rounding_of_inputs(call, options_.reduced_precision, of_inputs);
    of_outputs = own_bounds(*node, call);
    if (effort == Effort::full || !is_costly(*node)) {
      add_effect_of_errors(call, of_inputs, of_outputs);
    }
    inherited[node->outputs[0].name] = of_outputs[0];
  }
  return of_outputs;
}

const std::vector<Bounds>& Judge::own_bounds(const NodePlacement& node, const Call& call) {
  if (const auto found = own_bounds_.find(&node); found != own_bounds_.end()) return found->second;
  if (own_bounds_.size() == kNodesRemembered) own_bounds_.erase(own_bounds_.begin());
  return own_bounds_[&node] = rounding_bounds(call, options_.reduced_precision);
}

}  // namespace pinnace::cli::compare

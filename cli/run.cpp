#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "commands.hpp"
#include "elements.hpp"
#include "files.hpp"
#include "inputs.hpp"
#include "load.hpp"
#include "pinnace/runner.hpp"
#include "predictions.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

constexpr std::size_t kValuesShown = 10;
constexpr std::size_t kResultsNamed = 5;

/// Whole numbers in full, since they may be indices.
std::string number_text(double value) {
  const bool is_whole = value == std::floor(value) && std::abs(value) < 1e15;
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value);
}

std::string statistics(const std::vector<double>& values) {
  const auto nans = std::ranges::count_if(values, [](double value) { return std::isnan(value); });
  if (nans != 0) return fmt::format("{} of {} are NaN", nans, values.size());
  const auto most = std::ranges::max_element(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return fmt::format("min {}, mean {}, max {} at index {}", number_text(std::ranges::min(values)),
                     number_text(sum / static_cast<double>(values.size())), number_text(*most),
                     most - values.begin());
}

std::string summarize(std::size_t index, const TensorInfo& info, const Tensor& tensor) {
  const Quantization& quantization = info.type.quantization;
  const std::vector<double> values = real_values(tensor, quantization);
  std::vector<std::string> shown(std::min(values.size(), kValuesShown));
  std::ranges::transform(std::span(values).first(shown.size()), shown.begin(), number_text);

  std::string text = fmt::format("output {} '{}': {}{}\n  [{}", index, printable(info.name),
                                 to_string(TensorType{tensor.dtype(), tensor.shape()}),
                                 quantization.empty() ? "" : ", dequantized", join(shown));
  if (values.size() == shown.size()) return text + "]\n";
  return fmt::format("{}, ...]\n  {}\n", text, statistics(values));
}

std::optional<Labels> first_labels(const Model& model) {
  for (const TensorInfo& output : model.outputs()) {
    if (auto labels = own_labels(output)) return labels;
  }
  return std::nullopt;
}

std::string describe_outputs(const Program& program, const std::vector<Tensor>& outputs,
                             const Arguments& arguments) {
  const auto by_name = [&](const Labels& labels) {
    return describe_predictions(program, outputs, labels,
                                arguments.top == 0 ? kResultsNamed : arguments.top);
  };
  if (arguments.labels) return by_name(read_labels(*arguments.labels));
  const std::optional<Labels> own = first_labels(program.model());
  if (arguments.top != 0) {
    if (!own) fail("--top needs --labels, as the model has no labels of its own");
    return by_name(*own);
  }
  if (arguments.output_dir) return "";
  try {
    if (own) return by_name(*own);
  } catch (const std::runtime_error&) {
    report("warning", "the model's labels do not fit its outputs, and are not used");
  }
  std::string text;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    text += summarize(i, program.model().outputs()[i], outputs[i]);
  }
  return text;
}

}  // namespace

std::string run_model(const Arguments& arguments) {
  const Program program = compile_model(Model::load(arguments.model, arguments.limits), arguments);
  const std::vector<Tensor> inputs = read_inputs(program.model(), arguments, Missing::refuse);
  warn_of_fallback(program, arguments.compile);
  const std::vector<Tensor> outputs =
      Runner(program).run(std::vector<TensorView>(inputs.begin(), inputs.end()));

  std::string text = describe_outputs(program, outputs, arguments);
  if (arguments.output_dir) write_outputs(*arguments.output_dir, outputs);
  return text;
}

}  // namespace pinnace::cli

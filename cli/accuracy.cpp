#include "accuracy.hpp"

#include <algorithm>

#include "commands.hpp"
#include "json.hpp"
#include "load.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

constexpr std::size_t kDefaultTop = 5;
constexpr std::size_t kClassesShown = 20;
constexpr std::size_t kConfusionsShown = 10;

double share_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string class_text(const AccuracyReport& report, std::size_t index) {
  return std::string(trim(fmt::format("{} {}", index, report.names[index])));
}

std::string counts_line(const AccuracyReport& report) {
  const AccuracyTally& tally = report.evaluation.tally;
  std::string line = counted(tally.samples(), "sample");
  if (tally.nan_samples() != 0) line += fmt::format(" ({} with NaN scores)", tally.nan_samples());
  if (tally.skipped() != 0) line += fmt::format(", and {} skipped", tally.skipped());
  if (report.excluded != 0) line += fmt::format(", and {} excluded", report.excluded);
  return line + '\n';
}

std::string tops_table(const AccuracyReport& report) {
  const AccuracyTally& tally = report.evaluation.tally;
  std::vector<Row> rows{{"", "accuracy", "right", "95% interval"}};
  for (std::size_t k = 1; k <= report.top; ++k) {
    const auto [low, high] = tally.interval(k);
    rows.push_back({fmt::format("top-{}", k), as_percent(tally.accuracy(k), 2),
                    std::to_string(tally.hits(k)),
                    as_percent(low, 2) + " to " + as_percent(high, 2)});
  }
  return table("<>><", rows, "  ");
}

std::string classes_table(const AccuracyReport& report) {
  const auto firsts = report.evaluation.tally.per_class();
  const auto tops = report.evaluation.tally.per_class(report.top);
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (firsts[i].samples != 0) order.push_back(i);
  }
  const auto recall = [&](std::size_t i) { return share_of(firsts[i].hits, firsts[i].samples); };
  std::ranges::stable_sort(order, {}, recall);
  const std::string heading =
      order.size() <= kClassesShown
          ? "Classes, the weakest first\n"
          : fmt::format("The {} weakest of {} classes\n", kClassesShown, order.size());
  order.resize(std::min(order.size(), kClassesShown));

  std::vector<Row> rows{
      {"samples", "top-1", fmt::format("top-{}", report.top), "predictions", "class"}};
  for (const std::size_t i : order) {
    const std::size_t samples = firsts[i].samples;
    rows.push_back({std::to_string(samples), as_percent(recall(i), 2),
                    as_percent(share_of(tops[i].hits, samples), 2),
                    std::to_string(firsts[i].predictions), class_text(report, i)});
  }
  return heading + table(">>>><", rows, "  ");
}

std::string confusions_table(const AccuracyReport& report) {
  std::vector<Row> rows{{"samples", "class", "taken for"}};
  for (const auto& [truth, predicted, count] : report.evaluation.tally.confusions()) {
    if (rows.size() > kConfusionsShown) break;
    rows.push_back(
        {std::to_string(count), class_text(report, truth), class_text(report, predicted)});
  }
  return rows.size() == 1 ? "" : "Commonest confusions\n" + table("><<", rows, "  ");
}

}  // namespace

std::string measure_accuracy(const Arguments& arguments) {
  const DataSet data = read_data_set(arguments.data);

  // Threads that each take whole samples also share out the decoding, and never wait.
  CompileOptions options = arguments.compile;
  options.threads = 1;
  const Model model = choose_model(Model::load(arguments.model, arguments.limits), arguments);
  const Classifier classifier = as_classifier(compile(model, options), arguments.scores_output);
  warn_of_fallback(classifier.program, options);

  const std::optional<Labels> labels = arguments.labels
                                           ? read_labels(*arguments.labels)
                                           : own_labels(model.outputs()[classifier.output]);
  const ClassMap classes =
      map_classes(data.labels, classifier.classes, labels, arguments.label_offset);
  const AccuracyReport report{
      .evaluation = evaluate(classifier, data.samples, classes, arguments.preprocessing,
                             arguments.compile.threads),
      .names = classes.names,
      .top = std::min(arguments.top == 0 ? kDefaultTop : arguments.top, classifier.classes),
      .excluded = data.excluded};
  if (arguments.json) return accuracy_json(report);
  return counts_line(report) + tops_table(report) + classes_table(report) +
         confusions_table(report);
}

}  // namespace pinnace::cli

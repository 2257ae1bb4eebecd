#include "evaluation.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "elements.hpp"
#include "input_file.hpp"
#include "input_shapes.hpp"
#include "pinnace/runner.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawPeriod{200};

std::size_t count_classes(const Program& program, std::size_t output) {
  const TensorInfo& scores = program.model().outputs()[output];
  const auto is_wide = [](std::int64_t size) { return size > 1; };
  Shape shape = scores.type.shape;
  if (!shape.is_known() && std::ranges::none_of(shape, is_wide)) {
    const Shape& input = program.model().inputs()[0].default_shape;
    shape = Runner(program).output_shapes({&input, 1})[output];
  }
  // Wide integers are the numbers of classes that the model has already picked.
  const bool holds_indices =
      scores.type.quantization.empty() &&
      (scores.type.dtype == DataType::int32 || scores.type.dtype == DataType::int64);
  if (holds_indices || std::ranges::count_if(shape, is_wide) != 1) {
    fail("the output '{}' is {}, and not one sample's scores for two classes or more", scores.name,
         to_string(scores.type));
  }
  return static_cast<std::size_t>(std::ranges::max(shape));
}

/// What the threads share. Each takes the next sample that none has taken.
class Scoring {
 public:
  Scoring(const Classifier& classifier, const std::vector<Sample>& samples, const ClassMap& classes,
          const Preprocessing& preprocessing)
      : classifier_(classifier),
        samples_(samples),
        classes_(classes),
        preprocessing_(preprocessing),
        faults_(samples.size()) {}

  /// One thread's part. Its failure stops the others.
  AccuracyTally work() {
    try {
      Runner runner(classifier_.program);
      AccuracyTally tally(classifier_.classes);
      for (std::size_t i = next_++; i < samples_.size(); i = next_++) {
        with_context(samples_[i].file, [&] { score(i, runner, tally); });
        ++done_;
      }
      return tally;
    } catch (...) {
      next_ = samples_.size();
      throw;
    }
  }

  std::size_t done() const { return done_; }
  bool saw_photo() const { return saw_photo_; }

  /// For when the threads have ended.
  std::vector<SkippedSample> skipped() const {
    std::vector<SkippedSample> list;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      if (!faults_[i].empty()) list.push_back({samples_[i].file, faults_[i]});
    }
    return list;
  }

 private:
  void score(std::size_t index, Runner& runner, AccuracyTally& tally) {
    const Model& model = classifier_.program.model();
    std::optional<InputFile> file;
    try {
      file =
          read_input_file(samples_[index].file, model.inputs()[0].type, preprocessing_.most_pixels);
    } catch (const std::runtime_error& error) {
      faults_[index] = error.what();
      tally.skip();
      return;
    }
    if (std::holds_alternative<Photo>(*file)) saw_photo_ = true;
    runner.reset();
    const Tensor input = to_input(*file, model.inputs()[0], preprocessing_);
    const Tensor output = runner.run({input})[classifier_.output];
    const std::vector<double> scores =
        real_values(output, model.outputs()[classifier_.output].type.quantization);
    tally.add({DataType::float64, output.shape(), scores.data()},
              classes_.truths.at(samples_[index].label));
  }

  const Classifier& classifier_;
  const std::vector<Sample>& samples_;
  const ClassMap& classes_;
  const Preprocessing& preprocessing_;
  std::vector<std::string> faults_;  ///< For each sample, why it was skipped.
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> saw_photo_ = false;
};

/// Numbers that are all off by one, as for a model with a background class, give a wrong figure
/// that nothing else would explain.
void warn_of_shifted_labels(const AccuracyTally& tally) {
  const auto confusions = tally.confusions();
  for (const int shift : {1, -1}) {
    std::size_t shifted = 0;
    for (const auto& [truth, predicted, count] : confusions) {
      if (predicted == truth + shift) shifted += count;
    }
    if (shifted <= 2 * tally.hits() || shifted <= tally.samples() / 4) continue;
    report("warning",
           fmt::format("{} of {} were taken for the class just {} their label; the labels may need "
                       "an offset of {:+}",
                       shifted, counted(tally.samples(), "sample"), shift > 0 ? "after" : "before",
                       shift));
  }
}

void warn_of_faults(const Evaluation& evaluation, const ClassMap& classes) {
  for (const auto& [file, reason] : evaluation.skipped) {
    report("warning", fmt::format("skipped {}: {}", file, reason));
  }
  if (const std::size_t nans = evaluation.tally.nan_samples(); nans != 0) {
    report("warning", fmt::format("NaN scores count as wrong, in {}", counted(nans, "sample")));
  }
  if (classes.is_by_number) warn_of_shifted_labels(evaluation.tally);
}

}  // namespace

Classifier as_classifier(const Program& program, const std::optional<std::string>& output_name) {
  const Model& model = program.model();
  if (model.inputs().size() != 1) {
    fail("a classifier takes one input, and the model has {}", model.inputs().size());
  }
  if (!output_name && model.outputs().size() != 1) {
    fail("the model has {}; --output names the one with the scores",
         counted(model.outputs().size(), "output"));
  }
  const std::size_t output = output_name ? index_of(model.outputs(), *output_name, "output") : 0;
  return {program, output, count_classes(program, output)};
}

Evaluation evaluate(const Classifier& classifier, const std::vector<Sample>& samples,
                    const ClassMap& classes, const Preprocessing& preprocessing,
                    std::size_t threads) {
  if (threads == 0) threads = std::max(std::thread::hardware_concurrency(), 1U);
  Scoring scoring(classifier, samples, classes, preprocessing);
  AccuracyTally tally(classifier.classes);
  {
    const ProgressBar progress(samples.size());
    std::vector<std::future<AccuracyTally>> parts(std::min(threads, samples.size()));
    // If a thread cannot start, the others take its samples, or failing them this one does.
    constexpr auto kPolicy = std::launch::async | std::launch::deferred;
    for (auto& part : parts) part = std::async(kPolicy, &Scoring::work, &scoring);
    for (auto& part : parts) {
      while (part.wait_for(kRedrawPeriod) == std::future_status::timeout) {
        progress.show(scoring.done());
      }
      tally.merge(part.get());
    }
  }
  Evaluation evaluation{std::move(tally), scoring.skipped()};
  if (evaluation.tally.samples() == 0) {
    const auto& [file, reason] = evaluation.skipped.at(0);
    fail("none of {} can be read, such as {}: {}", counted(samples.size(), "sample"), file, reason);
  }
  if (!scoring.saw_photo()) refuse_without_photos(preprocessing);
  warn_of_faults(evaluation, classes);
  return evaluation;
}

}  // namespace pinnace::cli

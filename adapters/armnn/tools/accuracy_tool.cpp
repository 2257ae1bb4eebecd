#include <iostream>

#include "armnn/Logging.hpp"
#include "command_line.hpp"
#include "evaluation.hpp"
#include "fallback.hpp"
#include "named_ports.hpp"
#include "runtime/registry.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {
namespace {

constexpr std::size_t kLargestK = 5;

struct AccuracyFlags {
  std::string model;
  std::string format;
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::string labels;
  std::string layout = "NHWC";
  std::vector<std::string> backends = {"CpuAcc", "CpuRef"};
  cli::DataSource data;
};

std::optional<AccuracyFlags> parse_accuracy_flags(CommandLine line) {
  AccuracyFlags flags;
  std::string range = "1:0";
  std::string exclusions;
  CLI::App app("Gives a classifier's top-1 to top-5 accuracy, with Pinnace.", "ModelAccuracyTool");
  app.add_option("-m,--model-path", flags.model, "An .armnn, .tflite or .onnx file")->required();
  app.add_option("-f,--model-format", flags.format, "What it was made from, which scales its input")
      ->check(CLI::IsMember({"tflite", "tensorflow", "caffe"}))
      ->required();
  add_list(app, "-i,--input-name", flags.inputs, "The input that the model must have");
  app.add_option("-o,--output-name", flags.output, "The output with the scores");
  app.add_option("-d,--data-dir", flags.data.path, "A folder of pictures")->required();
  app.add_option("-p,--model-output-labels", flags.labels, "A line of names for each class")
      ->required();
  app.add_option("-v,--validation-labels-path", flags.data.truth,
                 "A class's name for each picture, in the order of the pictures' names")
      ->required();
  app.add_option("-l,--data-layout", flags.layout, "That of the input (default: NHWC)")
      ->check(CLI::IsMember({"NHWC", "NCHW"}));
  add_list(app, "-c,--compute", flags.backends, "Backends, in order (default: CpuAcc,CpuRef)");
  app.add_option("-r,--validation-range", range, "Score these pictures, counted from 1")
      ->type_name("FIRST:LAST");
  app.add_option("-e,-b,--excludelist-path,--blacklist-path", exclusions,
                 "Leave out the pictures whose numbers are in here");
  if (!parse(app, line)) return std::nullopt;

  const std::optional<cli::SampleRange> parsed = cli::parse_range(range);
  if (!parsed) cli::fail("--validation-range takes FIRST:LAST, not '{}'", range);
  flags.data.range = *parsed;
  if (!exclusions.empty()) flags.data.exclusions = exclusions;
  return flags;
}

cli::Preprocessing preprocessing_for(const AccuracyFlags& flags, DataType input) {
  cli::Preprocessing preprocessing{.filter = cli::Filter::top_left,
                                   .channels_last = flags.layout == "NHWC"};
  if (size_of(input) == 1) return preprocessing;
  if (flags.format == "caffe") {
    preprocessing.normalization = {.mean = {0}};
  } else if (input == DataType::int32) {
    preprocessing.normalization = {.mean = {128}};
  } else {
    preprocessing.normalization = {.mean = {127.5}, .deviation = {127.5}};
  }
  return preprocessing;
}

Program compile_for_scoring(const Model& model, const std::vector<std::string>& backends) {
  CompileOptions options{.backends = {}, .threads = 1};
  options.registry = armnn::adapter::make_registry({});
  for (const armnn::BackendId& id : backend_ids(backends)) {
    options.backends.push_back(armnn::adapter::backend_name(id));
  }
  const Program program = compile(model, options);
  cli::warn_of_fallback(program, options);
  return program;
}

}  // namespace

void measure_accuracy(CommandLine line) {
  const std::optional<AccuracyFlags> flags = parse_accuracy_flags(line);
  if (!flags) return;
  const Model model = with_shapes(Model::load(flags->model), flags->inputs, {});
  if (!flags->output && model.outputs().size() > 1) {
    cli::fail("the model has {} outputs; --output-name names the one with the scores",
              model.outputs().size());
  }
  const cli::Classifier classifier =
      cli::as_classifier(compile_for_scoring(model, flags->backends), flags->output);
  const cli::DataSet data = cli::read_data_set(flags->data);
  const cli::ClassMap classes = cli::map_classes(data.labels, classifier.classes,
                                                 cli::read_labels(flags->labels), std::nullopt);
  std::cout << data.found << " images found at " << cli::printable(flags->data.path) << '\n'
            << data.excluded << " images in excludelist\n"
            << data.samples.size() << " images to be loaded\n"
            << std::flush;

  const cli::Preprocessing preprocessing = preprocessing_for(*flags, model.inputs()[0].type.dtype);
  const AccuracyTally tally =
      cli::evaluate(classifier, data.samples, classes, preprocessing, 0).tally;
  if (tally.skipped() != 0) std::cout << tally.skipped() << " images skipped\n";
  for (std::size_t k = 1; k <= kLargestK; ++k) {
    std::cout << "Top " << k << " Accuracy: " << 100 * tally.accuracy(k) << "%\n";
  }
  ARMNN_LOG(info) << "Accuracy Tool ran successfully!";
}

}  // namespace pinnace::armnn_tools

#include "arguments.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <filesystem>
#include <functional>
#include <limits>
#include <sstream>

#include "commands.hpp"
#include "limit_flag.hpp"
#include "pinnace/version.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kMostPixelsOnASide = 65'536;
constexpr int kMostRepeats = 10'000'000;
constexpr const char* kModelHelp = "A .tflite, .onnx, .armnn or .pinnace file";

/// A flag that takes one word each time it is given, so that it cannot swallow the model's path.
template <class T>
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<T>& values,
                      const std::string& description) {
  return app.add_option(flag, values, description)->allow_extra_args(false);
}

void add_count(CLI::App& app, const std::string& flag, std::size_t& value, int least, int most,
               const std::string& description) {
  app.add_option(flag, value, description)
      ->type_name("N")
      ->check(CLI::Range(least, most).description(""));
}

void add_text(CLI::App& app, const std::string& flag, std::optional<std::string>& value,
              const std::string& placeholder, const std::string& description) {
  app.add_option(flag, value, description)
      ->type_name(placeholder)
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
}

/// A flag whose words go to `take`, which returns whether they have the right form.
void add_settings(CLI::App& app, const std::string& flag, const std::string& form,
                  const std::function<bool(const std::string&)>& take,
                  const std::string& description) {
  const auto take_all = [=](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      if (!take(word)) throw UsageError(fmt::format("{} takes {}, not '{}'", flag, form, word));
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, take_all, description)
      ->allow_extra_args(false)
      ->type_name(form);
}

void add_plugin_flags(CLI::App& app, Arguments& arguments) {
  add_list(app, "--plugin-dir", arguments.plugin_dirs, "Look for backend plugins here first")
      ->type_name("DIR");
  const auto take_option = [&arguments](const std::string& word) {
    const std::size_t colon = word.find(':');
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || colon > equals) return false;
    auto& own = arguments.compile.backend_options[word.substr(0, colon)];
    own[word.substr(colon + 1, equals - colon - 1)] = word.substr(equals + 1);
    return true;
  };
  add_settings(app, "--backend-option", "BACKEND:NAME=VALUE", take_option,
               "Set one of a backend's own options");
  app.add_option_function<std::string>(
         "--cache-dir",
         [&arguments](const std::string& path) { arguments.compile.cache_dir = path; },
         "Keep what backends compile here, or with '' nowhere (default: ~/.cache/pinnace)")
      ->type_name("DIR");
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, const std::string& name, Command command,
                      const std::string& description) {
  CLI::App& sub = *app.add_subcommand(name, description);
  sub.callback([&arguments, command] {
    arguments.command = command;
    arguments.compile.registry =
        BackendRegistry::discover({arguments.plugin_dirs.begin(), arguments.plugin_dirs.end()});
  });
  add_list(sub, "--backends", arguments.compile.backends,
           "Backends to try for each node, in order (default: cpu)")
      ->type_name("A,B")
      ->delimiter(',');
  add_count(sub, "--threads", arguments.compile.threads, 0, kMostThreads,
            "The most threads to use (default: 0, the fast cores)");
  sub.add_flag("--strict", arguments.compile.strict,
               "Fail if a node runs on none of those backends");
  sub.add_flag("--reduced-precision", arguments.compile.reduced_precision,
               "Let float32 be multiplied in 16 bits where that is faster");
  add_plugin_flags(sub, arguments);
  return sub;
}

void add_entry_flags(CLI::App& app, Arguments& arguments) {
  add_text(app, "--signature", arguments.signature, "NAME", "Use this entry point of the model");
  add_list(app, "--input-shape", arguments.input_shapes, "Fix the shape of an input")
      ->type_name("[NAME=]D,D,...");
  const auto take_limit = [&arguments](const std::string& word) {
    set_limit(word, arguments);
    return true;
  };
  add_settings(
      app, "--limit", "NAME=N", take_limit,
      "Bound memory, rank, nodes, nesting, folding-work, node-work, loop-iterations or pixels");
}

void add_model_flags(CLI::App& app, Arguments& arguments) {
  app.add_option("MODEL", arguments.model, kModelHelp)->type_name("")->required();
  add_entry_flags(app, arguments);
  app.add_flag_callback(
      "--no-optimize", [&arguments] { arguments.compile.optimize = false; },
      "Give the backends the graph as it was imported");
  const auto take_hint = [&arguments](const std::string& word) {
    const std::size_t equals = word.rfind('=');
    if (equals == std::string::npos) return false;
    arguments.compile.backend_hints[word.substr(0, equals)] = word.substr(equals + 1);
    return true;
  };
  add_settings(app, "--hint", "LAYER=BACKEND", take_hint, "Try this backend first for a layer");
}

void add_photo_flags(CLI::App& app, Preprocessing& preprocessing) {
  auto& [mean, deviation] = preprocessing.normalization;
  add_list(app, "--mean", mean, "Subtract this from a photo's 0-255 pixels")
      ->type_name("X|R,G,B")
      ->delimiter(',');
  add_list(app, "--std", deviation, "Then divide them by this")
      ->type_name("X|R,G,B")
      ->delimiter(',');
  app.add_option("--crop", preprocessing.crop, "Keep this central share of each side of a photo")
      ->type_name("FRACTION");
  app.add_option("--resize", preprocessing.shorter_side,
                 "Scale its shorter side to N pixels, and cut the input from the middle")
      ->type_name("N")
      ->check(CLI::Range(1, kMostPixelsOnASide).description(""));
  const auto take_filter = [&preprocessing](const std::string& word) {
    const std::optional<Filter> filter = filter_named(word);
    if (filter) preprocessing.filter = *filter;
    return filter.has_value();
  };
  add_settings(app, "--filter", "bilinear|bicubic|half-pixel|top-left", take_filter,
               "How to resize (default: bilinear)");
  app.add_flag("--bgr", preprocessing.bgr, "Give the model blue, green and red, in that order");
}

void add_input_flags(CLI::App& app, Arguments& arguments) {
  add_list(app, "--input", arguments.inputs,
           "A .npy, text or raw array, or a JPEG, PNG or BMP photo; repeat for each input")
      ->type_name("[NAME=]FILE");
  add_photo_flags(app, arguments.preprocessing);
}

void add_json_flag(CLI::App& app, Arguments& arguments) {
  app.add_flag("--json", arguments.json, "Print JSON");
}

void add_trace_flags(CLI::App& app, Arguments& arguments) {
  add_text(app, "--trace", arguments.trace, "FILE", "Stream a timeline for Perfetto to this file");
  add_list(app, "--counters", arguments.counters, "Sample these counters or categories into it")
      ->type_name("A,B")
      ->delimiter(',')
      ->needs("--trace");
  add_count(app, "--period", arguments.period_us, 100, std::numeric_limits<int>::max(),
            "Microseconds between samples (default: 10000)");
  app.get_option("--period")->needs("--counters");
}

void add_bench_flags(CLI::App& app, Arguments& arguments) {
  add_model_flags(app, arguments);
  add_input_flags(app, arguments);
  add_count(app, "--runs", arguments.runs, 1, kMostRepeats, "Timed runs (default: 50)");
  add_trace_flags(app, arguments);
  add_json_flag(app, arguments);
}

void add_compare_flags(CLI::App& app, Arguments& arguments) {
  add_model_flags(app, arguments);
  add_input_flags(app, arguments);
  add_text(app, "--output-dir", arguments.output_dir, "DIR",
           "Save the first node that strays here (default: compare-failure)");
  add_json_flag(app, arguments);
}

void add_conform_flags(CLI::App& app, Arguments& arguments) {
  for (const char* flag : {"--backends", "--strict", "--cache-dir"}) {
    app.remove_option(app.get_option(flag));  // The suite sets these itself.
  }
  app.add_option("BACKEND", arguments.backend, "The backend to test")->type_name("")->required();
  add_list(app, "--operators", arguments.operators, "Test only these operators")
      ->type_name("A,B")
      ->delimiter(',');
  add_count(app, "--cases", arguments.cases, 1, kMostRepeats,
            "Cases for each operator and type (default: 8)");
  add_count(app, "--seed", arguments.seed, 0, std::numeric_limits<int>::max(),
            "Another seed gives other cases (default: 0)");
  add_text(app, "--output-dir", arguments.output_dir, "DIR",
           "Save failing cases here (default: conform-failures)");
  add_json_flag(app, arguments);
}

void add_accuracy_flags(CLI::App& app, Arguments& arguments) {
  add_model_flags(app, arguments);
  app.add_option("DATA", arguments.data.path,
                 "A folder with a folder for each class, or a list of files and labels")
      ->type_name("")
      ->required();
  add_text(app, "--truth", arguments.data.truth, "FILE",
           "Take the labels of the pictures in the folder DATA from here");
  const auto take_range = [&arguments](const std::string& word) {
    const std::optional<SampleRange> range = parse_range(word);
    if (range) arguments.data.range = *range;
    return range.has_value();
  };
  add_settings(app, "--range", "FIRST:LAST", take_range, "Score these samples, counted from 1");
  add_text(app, "--exclude", arguments.data.exclusions, "FILE",
           "Leave out the samples whose numbers are in here");
  add_text(app, "--labels", arguments.labels, "FILE", "The names of the model's classes");
  app.add_option("--label-offset", arguments.label_offset, "Add this to labels that are numbers")
      ->type_name("N")
      ->check(CLI::Range(-kMostRepeats, kMostRepeats).description(""));
  add_text(app, "--output", arguments.scores_output, "NAME",
           "The output with the scores, if there are several");
  add_count(app, "--top", arguments.top, 1, kMostRepeats, "Report top-1 to top-N (default: 5)");
  add_photo_flags(app, arguments.preprocessing);
  add_json_flag(app, arguments);
}

void add_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& run = add_command(app, arguments, "run", run_model, "Run a model once");
  add_model_flags(run, arguments);
  add_input_flags(run, arguments);
  add_trace_flags(run, arguments);
  add_text(run, "--output-dir", arguments.output_dir, "DIR",
           "Write output_0.npy, output_1.npy, ... here");
  add_text(run, "--labels", arguments.labels, "FILE", "Name the results from this list of classes");
  add_count(run, "--top", arguments.top, 1, kMostRepeats, "How many results to name (default: 5)");

  CLI::App& bench = add_command(app, arguments, "bench", bench_model, "Time a model");
  add_bench_flags(bench, arguments);

  CLI::App& profile = add_command(app, arguments, "profile", profile_model,
                                  "Show where a model's time and memory go");
  add_bench_flags(profile, arguments);
  add_text(profile, "--html", arguments.html, "FILE",
           "Write a page with the graph and the plots too");

  CLI::App& inspect = add_command(app, arguments, "inspect", inspect_model,
                                  "Show a model's inputs and outputs, and where each node runs");
  add_model_flags(inspect, arguments);
  add_json_flag(inspect, arguments);
  inspect.add_flag("--dot", arguments.dot, "Print the graph for Graphviz")->excludes("--json");

  add_compare_flags(add_command(app, arguments, "compare", compare_model,
                                "Find the first node whose result strays from the reference's"),
                    arguments);

  add_model_flags(add_command(app, arguments, "compile", precompile_model,
                              "Fill the backends' cache, with no need of their devices"),
                  arguments);

  add_accuracy_flags(add_command(app, arguments, "accuracy", measure_accuracy,
                                 "Score a classifier on labelled pictures"),
                     arguments);

  CLI::App& convert = *app.add_subcommand("convert", "Write a model in another format");
  convert.callback([&arguments] { arguments.command = convert_model; });
  convert.add_option("IN", arguments.model, kModelHelp)->type_name("")->required();
  convert.add_option("OUT", arguments.converted, "A .pinnace or .armnn file")
      ->type_name("")
      ->required();
  add_entry_flags(convert, arguments);

  add_json_flag(add_command(app, arguments, "backends", list_backends, "List the backends"),
                arguments);
  add_json_flag(add_command(app, arguments, "counters", list_counters,
                            "List the counters that a trace can sample"),
                arguments);
  add_conform_flags(add_command(app, arguments, "conform", conform_backend,
                                "Test a backend against the reference backend"),
                    arguments);
}

void check_channel_values(const std::string& flag, const std::vector<double>& values) {
  if (values.size() == 2 || values.size() > 3) {
    throw UsageError(flag + " takes one value or three, not " + std::to_string(values.size()));
  }
  for (const double value : values) {
    if (!std::isfinite(value)) throw UsageError(flag + " takes finite numbers");
  }
}

void check(const Preprocessing& preprocessing) {
  const bool is_share = preprocessing.crop > 0 && preprocessing.crop <= 1;
  if (!is_share) throw UsageError("--crop takes a fraction above 0, up to 1");
  const Normalization& normalization = preprocessing.normalization;
  check_channel_values("--mean", normalization.mean);
  check_channel_values("--std", normalization.deviation);
  for (const double deviation : normalization.deviation) {
    if (deviation <= 0) throw UsageError("--std takes numbers above 0");
  }
}

void check_written_files(const Arguments& arguments) {
  std::vector<std::string> read = arguments.inputs;
  read.push_back(arguments.model);
  for (const auto& written : {arguments.trace, arguments.html}) {
    for (const std::string& path : read) {
      std::error_code is_missing;
      if (!written || !std::filesystem::equivalent(*written, path, is_missing)) continue;
      throw UsageError(fmt::format("'{}' is read, and cannot be written too", path));
    }
  }
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Runs neural networks.", "pinnace");
  app.set_version_flag("--version", "pinnace " + std::string(version()), "Print the version");
  app.require_subcommand(0, 1);
  add_commands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help);
    return {.help = help.str()};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (arguments.command == nullptr) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    throw UsageError("a command is required: " + join(names));
  }
  check(arguments.preprocessing);
  check_written_files(arguments);
  return arguments;
}

}  // namespace pinnace::cli

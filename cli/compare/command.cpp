#include <algorithm>
#include <cctype>
#include <filesystem>

#include "../commands.hpp"
#include "../inputs.hpp"
#include "../json.hpp"
#include "../load.hpp"
#include "../saved_case.hpp"
#include "comparison.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

/// `word` as a POSIX shell must be given it.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(char(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string replay_command(const std::filesystem::path& folder, const compare::Case& saved,
                           const std::string& backend, const Arguments& arguments) {
  std::vector<std::string> words{"pinnace", "compare",  folder / "model.pinnace", "--backends",
                                 backend,   "--strict", "--no-optimize"};
  const auto add = [&](const char* flag, const std::string& value) {
    words.insert(words.end(), {flag, value});
  };
  for (std::size_t i = 0; i < saved.inputs.size(); ++i) {
    add("--input", folder / fmt::format("input_{}.npy", i));
  }
  const CompileOptions& options = arguments.compile;
  for (const std::string& plugins : arguments.plugin_dirs) add("--plugin-dir", plugins);
  if (options.backend_options.contains(backend)) {
    for (const auto& [name, value] : options.backend_options.at(backend)) {
      add("--backend-option", fmt::format("{}:{}={}", backend, name, value));
    }
  }
  if (options.threads != 0) add("--threads", std::to_string(options.threads));
  if (options.reduced_precision) words.emplace_back("--reduced-precision");
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

/// Whether `file` is the model, or one of the inputs, which may follow a name and '='.
bool is_given(const std::filesystem::path& file, const Arguments& arguments) {
  std::error_code is_missing;
  for (const std::string& word : arguments.inputs) {
    for (std::size_t start = 0; start < word.size(); ++start) {
      if (start != 0 && word[start - 1] != '=') continue;
      if (std::filesystem::equivalent(file, word.substr(start), is_missing)) return true;
    }
  }
  return std::filesystem::equivalent(file, arguments.model, is_missing);
}

void check_spares_given_files(const std::filesystem::path& folder, const Arguments& arguments) {
  std::error_code is_missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, is_missing)) {
    const std::string name = entry.path().filename();
    const bool is_of_a_case =
        name == "model.pinnace" || name.starts_with("input_") || name.starts_with("expected_");
    if (is_of_a_case && is_given(entry, arguments)) {
      fail("that would replace {}, which was read", entry.path().string());
    }
  }
}

/// Saves the first fault's model. If that fails, the findings are printed all the same.
void save_first_fault(compare::Comparison& comparison, const Arguments& arguments) try {
  const compare::Fault& fault = comparison.faults.front();
  if (!fault.repeat) return;
  std::filesystem::path folder = arguments.output_dir.value_or("compare-failure");
  if (folder.native().starts_with('-')) folder = "." / folder;  // So that it is no flag.
  check_spares_given_files(folder, arguments);
  save_case(folder, fault.repeat->model, fault.repeat->inputs, fault.repeat->expected);
  comparison.replay =
      replay_command(folder, *fault.repeat, comparison.placed[fault.nodes[0]].backend, arguments);
} catch (const std::runtime_error& error) {
  report("warning", fmt::format("what strays is not saved: {}", error.what()));
}

}  // namespace

std::string compare_model(const Arguments& arguments) {
  const Model model = choose_model(Model::load(arguments.model, arguments.limits), arguments);
  compare::Comparison comparison = compare::compare_backends(
      model, read_inputs(model, arguments, Missing::make_up), arguments.compile);
  for (const std::string& notice : comparison.program.notices()) report("warning", notice);
  if (!comparison.faults.empty()) save_first_fault(comparison, arguments);

  std::string text = arguments.json ? compare_json(comparison) : comparison_text(comparison);
  if (!comparison.faults.empty()) {
    throw FailedWithOutput(headline(comparison, comparison.faults.front()), text);
  }
  const std::vector<std::string>& backends = arguments.compile.backends;
  if (comparison.nodes_compared() == 0 && backends != std::vector<std::string>{"reference"}) {
    throw FailedWithOutput(
        fmt::format("no node ran on {}, so nothing was compared", join(backends)), text);
  }
  return text;
}

}  // namespace pinnace::cli

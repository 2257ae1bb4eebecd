#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iomanip>
#include <iterator>
#include <optional>
#include <sstream>
#include <string_view>
#include <utility>

#include "failure.hpp"

namespace pinnace::nnapi {
namespace {

using Text = const std::string&;

std::vector<std::string> split_at_commas(Text list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

std::size_t parse_count(Text digits) {
  std::size_t count = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, count);
  require(error == std::errc{} && stop == end, "'", digits, "' is not a count");
  return count;
}

bool parse_switch(Text value) {
  if (value == "true" || value == "1") return true;
  require(value == "false" || value == "0", "'", value, "' is neither true nor false");
  return false;
}

std::string backend_named(Text name) {
  if (name == "CpuAcc") return "cpu";
  if (name == "CpuRef") return "reference";
  return name == "GpuAcc" ? "opencl" : name;
}

void add_backends(Options& options, Text list) {
  require(!list.empty(), "the list of backends is empty");
  for (Text name : split_at_commas(list)) options.compile.backends.push_back(backend_named(name));
}

void add_backend_option(Options& options, Text setting) {
  const std::size_t colon = setting.find(':');
  const std::size_t equals = setting.find('=', colon);
  require(equals != std::string::npos, "'", setting, "' is not BACKEND:NAME=VALUE");
  const std::string name = setting.substr(colon + 1, equals - colon - 1);
  options.compile.backend_options[backend_named(setting.substr(0, colon))][name] =
      setting.substr(equals + 1);
}

void add_refused_operations(Options& options, Text list) {
  for (Text item : split_at_commas(list)) options.refused_operations.push_back(parse_count(item));
}

struct Flag {
  char letter;
  std::string_view name;
  bool takes_value;
  void (*apply)(Options&, Text) = nullptr;  ///< Those of Arm NN that mean nothing here have none.
};

constexpr Flag kFlags[] = {
    {'c', "compute", true, add_backends},
    {'u', "unsupported-operations", true, add_refused_operations},
    {'v', "verbose-logging", false, [](Options& to, Text on) { to.is_verbose = parse_switch(on); }},
    {'f', "fp16-enabled", false,
     [](Options& to, Text on) { to.allows_reduced_precision = parse_switch(on); }},
    {0, "number-of-threads", true,
     [](Options& to, Text count) { to.compile.threads = parse_count(count); }},
    {0, "plugin-dir", true, [](Options& to, Text path) { to.plugin_folders.emplace_back(path); }},
    {0, "cache-dir", true, [](Options& to, Text path) { to.compile.cache_dir = path; }},
    {0, "backend-option", true, add_backend_option},
    {'a', "enable-fast-math", false},
    {'d', "request-inputs-and-outputs-dump-dir", true},
    {'g', "mlgo-cl-tuned-parameters-file", true},
    {'m', "cl-tuned-parameters-mode", true},
    {'o', "cl-tuning-level", true},
    {'p', "gpu-profiling", false},
    {'q', "cached-network-file", true},
    {'s', "save-cached-network", false},
    {'t', "cl-tuned-parameters-file", true},
};

/// Reads one variable, whose words are those of a command line.
class FlagReader {
 public:
  FlagReader(Options& options, const char* words) : options_(options), words_(words) {}

  void read_all() {
    while (const std::optional<std::string> word = next_word()) {
      require(word->size() > 1 && word->front() == '-', "'", *word, "' is not an option");
      word->starts_with("--") ? read_name(word->substr(2)) : read_letters(word->substr(1));
    }
  }

 private:
  std::optional<std::string> next_word() {
    if ((words_ >> std::ws).eof()) return std::nullopt;
    std::string word;
    require(!(words_ >> std::quoted(word)).fail(), "a quotation is not closed");
    return word;
  }

  void read_name(Text word) {
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const Flag* flag = std::ranges::find(kFlags, std::string_view(name), &Flag::name);
    require(flag != std::end(kFlags), "there is no option --", name);
    if (equals == std::string::npos) return apply(*flag, std::nullopt);
    apply(*flag, word.substr(equals + 1));
  }

  void read_letters(Text word) {
    for (std::size_t i = 0; i < word.size(); ++i) {
      const Flag* flag = std::ranges::find(kFlags, word[i], &Flag::letter);
      require(flag != std::end(kFlags), "there is no option -", word[i]);
      if (flag->takes_value && i + 1 < word.size()) return apply(*flag, word.substr(i + 1));
      apply(*flag, std::nullopt);
    }
  }

  void apply(const Flag& flag, std::optional<std::string> value) {
    if (!value) value = flag.takes_value ? next_word() : "true";
    require(value.has_value(), "--", flag.name, " needs a value");
    if (flag.apply == nullptr) return warn(text("--", flag.name, " has no effect here"));
    flag.apply(options_, *value);
  }

  Options& options_;
  std::istringstream words_;
};

Options read_environment() {
  constexpr const char* kArmnnVariable = "ARMNN_SL_OPTIONS";
  Options options{.stands_in_for_armnn = std::getenv(kArmnnVariable) != nullptr};
  for (const char* variable : {kArmnnVariable, "PINNACE_NNAPI_OPTIONS"}) {
    const char* words = std::getenv(variable);
    if (words == nullptr) continue;
    // Within a variable the lists of backends add up, but the later variable's replaces.
    std::vector<std::string> earlier = std::exchange(options.compile.backends, {});
    try {
      FlagReader(options, words).read_all();
    } catch (const Failure& failure) {
      options.error = text(variable, ": ", failure.what());
    }
    if (options.compile.backends.empty()) options.compile.backends = std::move(earlier);
  }
  return options;
}

}  // namespace

const Options& environment_options() {
  // Never destroyed, as a client may call from its own destructors at exit.
  static const Options& options = *new Options(read_environment());
  return options;
}

}  // namespace pinnace::nnapi

#include "backends/model_options.hpp"

#include <cctype>
#include <charconv>
#include <iomanip>
#include <limits>
#include <optional>
#include <sstream>

#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

template <class Number>
std::optional<Number> number_in(const std::string& word) {
  Number number{};
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data(), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

BackendOptions::BackendOption unquoted_option(const std::string& name, const std::string& word) {
  if (word == "true" || word == "false") return {name, word == "true"};
  if (const auto number = number_in<int>(word)) return {name, *number};
  if (word.ends_with('u')) {
    if (const auto number = number_in<unsigned>(word.substr(0, word.size() - 1)))
      return {name, *number};
  }
  if (const auto number = number_in<float>(word)) return {name, *number};
  return {name, word};
}

}  // namespace

std::string model_options_text(const ModelOptions& options, const BackendId& backend) {
  std::ostringstream words;
  words.imbue(std::locale::classic());
  words << std::showpoint << std::setprecision(std::numeric_limits<float>::max_digits10);
  ParseOptions(options, backend, [&](const std::string& name, const BackendOptions::Var& value) {
    words << name << '=';
    if (value.IsString()) {
      words << std::quoted(value.AsString());
    } else if (value.IsFloat()) {
      words << value.AsFloat();
    } else {
      words << value.ToString() << (value.IsUnsignedInt() ? "u" : "");
    }
    words << ' ';
  });
  return std::move(words).str();
}

BackendOptions parse_model_options(const std::string& words, const BackendId& backend) {
  BackendOptions options(backend);
  std::istringstream stream(words);
  for (std::string name; std::getline(stream >> std::ws, name, '=');) {
    const bool has_name = !name.empty() && name.find(' ') == std::string::npos;
    const int first = stream.peek();
    std::string word;
    if (!has_name || std::isspace(first) != 0 || !(stream >> std::quoted(word))) {
      fail("its options are a list of Name=value, and '", name, "' does not fit that");
    }
    options.AddOption(first == '"' ? BackendOptions::BackendOption(name, word)
                                   : unquoted_option(name, word));
  }
  return options;
}

}  // namespace armnn::adapter

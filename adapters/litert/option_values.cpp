#include "option_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <optional>
#include <sstream>

#include "pinnace/error.hpp"

namespace pinnace::litert {
namespace {

struct Key {
  std::string_view name;
  std::string_view choices;  ///< With commas between them. If there are none, any text will do...
  std::uint32_t most = 0;    ///< ...unless this makes it a number.
  std::string_view loss;     ///< What a user who turns it on will miss.
};

constexpr std::string_view kSwitch = "true, false, 1, 0";
constexpr std::string_view kWholeTrace =
    "a profile always has the timeline, every detail and the GPU's times";
constexpr std::string_view kChromeFile = "a capture always goes to a file, in Chrome's format";
constexpr std::string_view kNoCache =
    "what backends compile and tune is kept in 'cache-dir' instead";
constexpr std::string_view kAlwaysInferred = "shapes are always inferred";

constexpr auto kKeys = std::to_array<Key>({
    {"backends"},
    {"cache-dir"},
    {"plugin-dir"},
    {"reduced-precision", kSwitch},
    {"report", kSwitch},
    {.name = "threads", .most = 256},
    // The rest are Arm NN's.
    {"disable-tflite-runtime-fallback", kSwitch},
    {.name = "counter-capture-period", .most = UINT32_MAX},
    {"dynamic-backends-path"},
    {"enable-external-profiling", kSwitch},
    {"enable-fast-math", kSwitch},
    {"enable-internal-profiling"},
    {.name = "gpu-tuning-level", .most = 3},
    {"logging-severity", "trace, debug, info, warning, error, fatal"},
    {.name = "number-of-threads", .most = 64},
    {"outgoing-capture-file"},
    {"reduce-fp32-to-fp16", kSwitch},
    {"allow-expanded-dims", kSwitch, 0, kAlwaysInferred},
    {"infer-output-shape", kSwitch, 0, kAlwaysInferred},
    {"debug-data", kSwitch, 0, "no tensor is printed; `pinnace compare` finds a wrong node"},
    {"memory-import", kSwitch, 0, "'cpu' always works in LiteRT's own tensors"},
    {"reduce-fp32-to-bf16", kSwitch, 0, "'reduced-precision' permits 16 bits"},
    {.name = "serialize-to-dot", .loss = "`pinnace inspect --dot` draws a model"},
    {.name = "cached-network-filepath", .loss = kNoCache},
    {"save-cached-network", kSwitch, 0, kNoCache},
    {.name = "gpu-mlgo-tuning-file", .loss = kNoCache},
    {.name = "gpu-tuning-file", .loss = kNoCache},
    {.name = "gpu-enable-profiling", .loss = kWholeTrace},
    {"gpu-kernel-profiling-enabled", kSwitch, 0, kWholeTrace},
    {.name = "internal-profiling-detail", .most = 2, .loss = kWholeTrace},
    {"timeline-profiling", kSwitch, 0, kWholeTrace},
    {"file-only-external-profiling", kSwitch, 0, kChromeFile},
    {"profiling-file-format", "binary", 0, kChromeFile},
    {.name = "incoming-capture-file", .loss = "no commands are received"},
});

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string in_lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

std::optional<std::uint32_t> to_number(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

const Key& find_key(std::string_view name) {
  const auto* key = std::ranges::find(kKeys, name, &Key::name);
  if (key != kKeys.end()) return *key;
  std::string known;
  for (const Key& each : kKeys) known += fmt::format("{}, ", each.name);
  throw Error(ErrorCode::invalid_argument,
              fmt::format("there is no option '{}'; there are {}and BACKEND.NAME", name, known));
}

/// Choices and numbers come back in their plain spelling, as Python writes "True".
std::string checked_value(const Key& key, std::string_view given) {
  if (key.choices.empty() && key.most == 0) return std::string(given);
  const std::vector<std::string> words = words_of(in_lower_case(std::string(given)));
  if (words.size() == 1) {
    const std::optional<std::uint32_t> number = to_number(words[0]);
    if (key.most != 0 && number && *number <= key.most) return std::to_string(*number);
    if (std::ranges::count(words_of(std::string(key.choices)), words[0]) != 0) return words[0];
  }
  const std::string wanted = key.most != 0 ? fmt::format("a whole number from 0 to {}", key.most)
                                           : fmt::format("one of {}", key.choices);
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("the option '{}' cannot be '{}': it must be {}", key.name, given, wanted));
}

}  // namespace

OptionValues::OptionValues(std::span<const Option> options) {
  for (const auto& [name, value] : options) {
    if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
      backend_options_[std::string(name.substr(0, dot))][std::string(name.substr(dot + 1))] = value;
    } else {
      values_[std::string(name)] = checked_value(find_key(name), value);
    }
  }
  for (const Key& key : kKeys) {
    if (key.loss.empty() || !is_on(key.name)) continue;
    losses_.push_back(fmt::format("the option '{}' has no effect: {}", key.name, key.loss));
  }
  if (is_on("enable-external-profiling") == text("outgoing-capture-file").empty()) {
    losses_.emplace_back(
        "'enable-external-profiling' or 'outgoing-capture-file' has no effect without the other");
  }
}

std::string OptionValues::text(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::string() : found->second;
}

std::vector<std::string> OptionValues::list(std::string_view key) const {
  return words_of(text(key));
}

bool OptionValues::is_on(std::string_view key) const {
  const std::string value = in_lower_case(text(key));
  return !value.empty() && value != "0" && value != "false";
}

std::size_t OptionValues::number(std::string_view key) const {
  return to_number(text(key)).value_or(0);
}

}  // namespace pinnace::litert

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pinnace::tracing {

/// All that a trace says of an event but its time and its thread. It is held as JSON, so that the
/// label of a step is written once for any number of runs.
class Label {
 public:
  Label(std::string_view category, std::string_view name);

  /// Each adds an argument. A number that is not finite is left out, since JSON has none.
  Label& with(std::string_view key, std::string_view text);
  Label& with(std::string_view key, std::span<const std::string> texts);
  Label& with(std::string_view key, double number);

  /// Members of a JSON object, with no braces around them.
  const std::string& json() const { return json_; }

 private:
  Label& with_json(std::string_view key, std::string_view value);

  std::string json_;
};

}  // namespace pinnace::tracing

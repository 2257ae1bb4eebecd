#include "tracing/label.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.hpp"
#include "tracing/quoting.hpp"

namespace pinnace::tracing {

Label::Label(std::string_view category, std::string_view name)
    : json_(
          fmt::format(R"("name":{},"cat":{},"args":{{}})", in_quotes(name), in_quotes(category))) {}

Label& Label::with(std::string_view key, std::string_view text) {
  return with_json(key, in_quotes(text));
}

Label& Label::with(std::string_view key, std::span<const std::string> texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), in_quotes);
  return with_json(key, fmt::format("[{}]", join(items, ",")));
}

Label& Label::with(std::string_view key, double number) {
  return std::isfinite(number) ? with_json(key, fmt::format("{}", number)) : *this;
}

Label& Label::with_json(std::string_view key, std::string_view value) {
  const bool is_first = json_.ends_with("{}");
  json_.insert(json_.size() - 1,
               fmt::format("{}{}:{}", is_first ? "" : ",", in_quotes(key), value));
  return *this;
}

}  // namespace pinnace::tracing

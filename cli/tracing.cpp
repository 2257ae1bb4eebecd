#include "tracing.hpp"

#include <chrono>

#include "commands.hpp"
#include "json.hpp"
#include "pinnace/profiling.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

/// A word with no '/' is a category, and stands for all its counters.
std::vector<std::string> counter_ids(const std::vector<std::string>& words) {
  std::vector<std::string> ids;
  for (const std::string& word : words) {
    const std::size_t before = ids.size();
    for (const CounterInfo& counter : counters()) {
      if (counter.category == word) ids.push_back(counter.id());
    }
    if (ids.size() == before) ids.push_back(word);
  }
  return ids;
}

}  // namespace

std::string call_traced(const Arguments& arguments) {
  if (!arguments.trace) return arguments.command(arguments);
  Trace trace({.stream = *arguments.trace});
  trace.sample(counter_ids(arguments.counters), std::chrono::microseconds(arguments.period_us));
  std::string output = arguments.command(arguments);
  trace.stop();
  return output;
}

std::string list_counters(const Arguments& arguments) {
  if (arguments.json) return counters_json(counters());
  std::vector<Row> rows{{"counter", "unit", "kind", "cores", "description"}};
  for (const CounterInfo& counter : counters()) {
    rows.push_back({counter.id(), counter.unit, counter.is_cumulative ? "total" : "level",
                    counter.cores == 0 ? "-" : std::to_string(counter.cores), counter.description});
  }
  return table("<<<><", rows);
}

}  // namespace pinnace::cli

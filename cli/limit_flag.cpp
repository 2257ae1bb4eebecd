#include "limit_flag.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "text.hpp"

namespace pinnace::cli {
namespace {

/// A whole number, perhaps in units of K, M, G or T, each 1,024 of the one before.
std::uint64_t parse_amount(std::string_view name, std::string_view text) {
  std::uint64_t amount = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::string unit = lower_case(text.substr(end - text.data()));
  int shift = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool is_unit = unit == prefix || (shift != 0 && unit == prefix + "ib");
    if (is_unit && fault == std::errc{} && amount <= std::uint64_t{INT64_MAX} >> shift) {
      return amount << shift;
    }
    shift += 10;
  }
  throw UsageError(fmt::format(
      "--limit {} takes a whole number below 2^63, which may end in K, M, G or T, not '{}'", name,
      text));
}

}  // namespace

void set_limit(std::string_view word, Arguments& arguments) {
  const std::string_view name = word.substr(0, word.find('='));
  const auto amount = [&] {
    return parse_amount(name, word.substr(std::min(name.size() + 1, word.size())));
  };
  const auto count = [&] {
    return static_cast<std::size_t>(std::min<std::uint64_t>(amount(), SIZE_MAX));
  };
  Limits& limits = arguments.limits;
  if (name == "memory") {
    limits.memory = amount();
  } else if (name == "rank") {
    limits.rank = count();
  } else if (name == "nodes") {
    limits.nodes = count();
  } else if (name == "nesting") {
    limits.nesting = count();
  } else if (name == "folding-work") {
    limits.folding_work = amount();
  } else if (name == "node-work") {
    limits.node_work = amount();
  } else if (name == "loop-iterations") {
    limits.loop_iterations = amount();
  } else if (name == "pixels") {
    arguments.preprocessing.most_pixels = static_cast<std::int64_t>(amount());
  } else {
    throw UsageError(
        fmt::format("there is no limit '{}'; there are: memory, rank, nodes, nesting, "
                    "folding-work, node-work, loop-iterations, pixels",
                    name));
  }
}

}  // namespace pinnace::cli

#pragma once

#include <cstdint>
#include <vector>

namespace pinnace::test {

/// Something that the headers tell a compiler, and so is fixed in every program built on them.
struct Fact {
  const char* name;
  std::int64_t number;    ///< A size, an offset or a value.
  const char* type = "";  ///< Of a member, as it is mangled.
  bool may_grow = false;
};

// layout.cpp is compiled once as each of these. They list the same facts in the same order.
std::vector<Fact> released_layout();
std::vector<Fact> current_layout();

}  // namespace pinnace::test

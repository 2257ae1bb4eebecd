// Compares the current headers with those of the first release, on the processor that is built for.

#include <cstring>
#include <iostream>

#include "layout.hpp"

int main() {
  const auto released = pinnace::test::released_layout();
  const auto current = pinnace::test::current_layout();
  int status = 0;
  for (std::size_t i = 0; i < released.size(); ++i) {
    const auto& was = released[i];
    const auto& is = current[i];
    const bool fits = was.may_grow ? is.number >= was.number : is.number == was.number;
    if (fits && std::strcmp(is.type, was.type) == 0) continue;
    std::cerr << was.name << " was " << was.number << ' ' << was.type << ", and is " << is.number
              << ' ' << is.type << ". See docs/compatibility.md.\n";
    status = 1;
  }
  return status;
}

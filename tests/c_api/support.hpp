#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <span>
#include <string>

#include "c_api/handles.hpp"
#include "pinnace/pinnace.h"

namespace pinnace::test {

/// Matches the status of a call that has just failed with this message.
inline auto is_failure(pn_status status, const std::string& message) {
  const auto last_error = [](pn_status) { return std::string(pn_last_error()); };
  return testing::AllOf(status, testing::ResultOf(last_error, testing::HasSubstr(message)));
}

inline auto is_invalid(const std::string& message) {
  return is_failure(PN_INVALID_ARGUMENT, message);
}

inline auto is_null(const std::string& name) {
  return is_invalid("'" + name + "' must not be NULL");
}

inline Shape shape_of(const pn_shape& shape) { return Shape(std::span(shape.dims, shape.rank)); }

/// A struct as a later release might declare it.
template <class Struct>
struct Newer {
  Newer() { known.struct_size = sizeof(Newer); }

  Struct known{};
  std::uint64_t added = 0;
};

}  // namespace pinnace::test

#pragma once

#include <gmock/gmock.h>

#include <string>

#include "pinnace/error.hpp"

namespace pinnace::test {

/// Matches a callable that throws an Error with this code, and `part` in its message.
inline auto fails_with(ErrorCode code, const std::string& part) {
  using testing::Property;
  return testing::Throws<Error>(testing::AllOf(Property(&Error::code, code),
                                               Property(&Error::what, testing::HasSubstr(part))));
}

}  // namespace pinnace::test

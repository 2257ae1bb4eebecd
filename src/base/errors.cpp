#include "base/errors.hpp"

namespace pinnace {
namespace {

/// What is thrown when there is no memory even for a message. A copy shares its text.
const Error kOutOfMemory(ErrorCode::out_of_memory, "out of memory");

}  // namespace

Error::Error(ErrorCode code, const std::string& message) try : std
  ::runtime_error(message), code_(code) {}
catch (const std::bad_alloc&) {
  throw Error(kOutOfMemory);
}

Error::~Error() = default;

void throw_error(ErrorCode code, fmt::string_view format, fmt::format_args arguments) try {
  throw Error(code, fmt::vformat(format, arguments));
} catch (const std::bad_alloc&) {
  throw Error(kOutOfMemory);
}

}  // namespace pinnace

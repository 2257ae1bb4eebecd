// Under a sanitizer, Highway's headers check their arguments. They report through its library,
// which we do not link.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace hwy {

// NOLINTNEXTLINE(readability-identifier-naming): the name is Highway's.
[[noreturn]] void Abort(const char* file, int line, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::fprintf(stderr, "%s:%d: ", file, line);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::abort();
}

}  // namespace hwy

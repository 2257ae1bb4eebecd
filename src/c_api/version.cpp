#include "pinnace/version.hpp"

#include "pinnace/pinnace.h"

// The view is of a whole string literal, so a zero follows it.
const char* pn_version() {
  return pinnace::version().data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

// These examples stop at the first error. A longer-lived program would release its handles and
// pass the status on.

#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <pinnace/pinnace.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(bool condition, const char* problem, const char* subject) {
  if (condition) return;
  fprintf(stderr, "error: %s%s\n", problem, subject);
  exit(1);
}

static inline void check(pn_status status) { require(status == PN_OK, pn_last_error(), ""); }

static inline void* allocate(size_t size) {
  void* memory = malloc(size);
  require(memory != NULL, "out of memory", "");
  return memory;
}

#endif  // EXAMPLES_CHECK_H

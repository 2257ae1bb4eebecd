#pragma once

#include <nanobind/nanobind.h>

namespace pinnace::python {

/// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

  /// Makes each later fork wait until none of these is left, so that a child inherits no held lock
  /// and no runner halfway through a run.
  static void delay_forks();

 private:
  PyThreadState* state_;
};

}  // namespace pinnace::python

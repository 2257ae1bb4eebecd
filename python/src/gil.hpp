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
};

/// Takes the GIL for as long as it lives, for a call from the library back into Python. A fork does
/// not wait for such a call, which needs the GIL that the fork holds.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

  /// Calls Python code, during which the interpreter may exit.
  static nanobind::object call(nanobind::handle function, const nanobind::tuple& arguments);

 private:
  bool was_released_;
};

/// For the main thread, within a WithoutGil. Returns whether a handler has raised, and leaves its
/// exception set. Unlike WithGil, it lets no other thread's fork go ahead.
bool run_signal_handlers();

}  // namespace pinnace::python

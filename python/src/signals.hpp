#pragma once

// Python runs a signal's handler only between its own instructions, so Ctrl-C would wait for a run
// to end.

#include <functional>

namespace pinnace::python {

/// Notes which thread is Python's main one, now and after each fork.
void find_main_thread();

/// For RunOptions::should_stop: now and then it runs the handlers of the signals that have arrived.
/// If one raises, it returns true and leaves the exception set. Empty on a thread that runs none.
std::function<bool()> signal_check();

}  // namespace pinnace::python

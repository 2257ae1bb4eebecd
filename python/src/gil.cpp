#include "gil.hpp"

#include <unistd.h>

#include <atomic>
#include <utility>

namespace nb = nanobind;

namespace pinnace::python {
namespace {

/// It rises only under the GIL, and not while a fork waits.
std::atomic<int> calls_in_progress;

/// The GIL guards it.
int forks_in_progress = 0;

/// Not null while this thread has released the GIL.
thread_local PyThreadState* saved_thread_state;

/// How many of the calls in progress are this thread's, and wait while it runs a signal's handler.
thread_local int paused_calls;

/// An interpreter that is exiting ends a daemon thread that wants the GIL by unwinding it, which
/// would run our destructors without the GIL. The thread sleeps instead.
template <class Work>
auto sleeping_at_exit(const Work& work) {
  try {
    return work();
  } catch (...) {
    for (;;) pause();
  }
}

void retake_gil() {
  --calls_in_progress;
  sleeping_at_exit([] { PyEval_RestoreThread(std::exchange(saved_thread_state, nullptr)); });
}

/// Lets other threads run, one of which may be about to cancel what this one waits for.
void nap_without_gil() {
  PyThreadState* state = PyEval_SaveThread();
  usleep(100);
  sleeping_at_exit([&] { PyEval_RestoreThread(state); });
}

void release_gil() {
  // A fork waits for a paused call, and so for this one.
  while (forks_in_progress != 0 && paused_calls == 0) nap_without_gil();
  ++calls_in_progress;
  saved_thread_state = PyEval_SaveThread();
}

void before_fork() {
  ++forks_in_progress;
  while (calls_in_progress.load() != paused_calls) nap_without_gil();
}

}  // namespace

WithoutGil::WithoutGil() { release_gil(); }

WithoutGil::~WithoutGil() { retake_gil(); }

void WithoutGil::delay_forks() {
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before_fork),
      nb::arg("after_in_parent") = nb::cpp_function([] { --forks_in_progress; }),
      nb::arg("after_in_child") = nb::cpp_function([] { forks_in_progress = 0; }));
}

WithGil::WithGil() : was_released_(saved_thread_state != nullptr) {
  if (was_released_) retake_gil();
}

WithGil::~WithGil() {
  if (was_released_) release_gil();
}

bool run_signal_handlers() {
  PyEval_RestoreThread(std::exchange(saved_thread_state, nullptr));
  ++paused_calls;
  const bool has_raised = PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  --paused_calls;
  saved_thread_state = PyEval_SaveThread();
  return has_raised;
}

nb::object WithGil::call(nb::handle function, const nb::tuple& arguments) {
  PyObject* result =
      sleeping_at_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace pinnace::python

#include "gil.hpp"

#include <unistd.h>

#include <atomic>

namespace nb = nanobind;

namespace pinnace::python {
namespace {

/// It rises only under the GIL, and not while a fork waits.
std::atomic<int> calls_in_progress;

/// The GIL guards it.
int forks_in_progress = 0;

void restore_thread(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // An interpreter that is exiting ends its daemon threads by unwinding them, which would abort
    // the process from here.
    for (;;) pause();
  }
}

/// Lets other threads run, one of which may be about to cancel what this one waits for.
void nap_without_gil() {
  PyThreadState* state = PyEval_SaveThread();
  usleep(100);
  restore_thread(state);
}

void before_fork() {
  ++forks_in_progress;
  while (calls_in_progress.load() != 0) nap_without_gil();
}

}  // namespace

WithoutGil::WithoutGil() {
  while (forks_in_progress != 0) nap_without_gil();
  ++calls_in_progress;
  state_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --calls_in_progress;
  restore_thread(state_);
}

void WithoutGil::delay_forks() {
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before_fork),
      nb::arg("after_in_parent") = nb::cpp_function([] { --forks_in_progress; }),
      nb::arg("after_in_child") = nb::cpp_function([] { forks_in_progress = 0; }));
}

}  // namespace pinnace::python

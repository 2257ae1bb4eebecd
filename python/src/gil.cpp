#include "gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace pinnace::python {
namespace {

/// It rises only under the GIL, which a thread that forks holds, so it falls while that one waits.
std::atomic<int> calls_in_progress;

void await_calls() {
  while (calls_in_progress.load() != 0) usleep(100);
}

}  // namespace

WithoutGil::WithoutGil() {
  ++calls_in_progress;
  state_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --calls_in_progress;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // An interpreter that is exiting ends its daemon threads by unwinding them, which would abort
    // the process from here.
    for (;;) pause();
  }
}

void WithoutGil::delay_forks() { pthread_atfork(await_calls, nullptr, nullptr); }

}  // namespace pinnace::python

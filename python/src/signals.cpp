#include "signals.hpp"

#include <chrono>
#include <ctime>

#include "gil.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

/// Taking the GIL can cost 5 ms, if another thread is busy.
constexpr std::chrono::milliseconds kSignalPeriod{100};

/// The GIL guards it.
unsigned long main_thread = 0;

/// It is read before each step, and this clock takes a few nanoseconds.
std::chrono::nanoseconds coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

void find_main_thread() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("after_in_child") =
          nb::cpp_function([] { main_thread = PyThread_get_thread_ident(); }));
}

std::function<bool()> signal_check() {
  if (PyThread_get_thread_ident() != main_thread) return {};
  return [due = coarse_time() + kSignalPeriod]() mutable {
    if (coarse_time() < due) return false;
    if (run_signal_handlers()) return true;
    due = coarse_time() + kSignalPeriod;
    return false;
  };
}

}  // namespace pinnace::python

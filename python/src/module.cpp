#include "bindings.hpp"
#include "gil.hpp"
#include "pinnace/version.hpp"
#include "signals.hpp"
#include "text.hpp"

NB_MODULE(_core, core) {
  using namespace pinnace::python;

  // Objects that a daemon thread holds outlive the interpreter, which is no fault to report.
  nanobind::set_leak_warnings(false);
  translate_errors();
  WithoutGil::delay_forks();
  find_main_thread();

  core.def("version", [] { return std::string(pinnace::version()); });
  bind_accuracy(core);
  bind_model(core);
  bind_builder(core);
  bind_profiling(core);
  bind_program(core);
  bind_runner(core);
  bind_dlpack(core);
}

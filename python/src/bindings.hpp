#pragma once

// The parts of pinnace._core. They take and give plain values, which the package's Python code
// checks and dresses.

#include <nanobind/nanobind.h>

namespace pinnace::python {

void translate_errors();
void bind_accuracy(nanobind::module_& core);
void bind_model(nanobind::module_& core);
void bind_builder(nanobind::module_& core);
void bind_profiling(nanobind::module_& core);
void bind_program(nanobind::module_& core);
void bind_runner(nanobind::module_& core);
void bind_dlpack(nanobind::module_& core);

}  // namespace pinnace::python

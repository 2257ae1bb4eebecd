#include <exception>

#include "bindings.hpp"
#include "pinnace/error.hpp"
#include "text.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

/// The class in pinnace._errors.
const char* class_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument: return "InvalidArgumentError";
    case ErrorCode::unreadable_file: return "UnreadableFileError";
    case ErrorCode::invalid_model: return "InvalidModelError";
    case ErrorCode::unsupported: return "UnsupportedError";
    case ErrorCode::limit_exceeded: return "LimitExceededError";
    case ErrorCode::out_of_memory: return "OutOfMemoryError";
    case ErrorCode::unwritable_file: return "UnwritableFileError";
    case ErrorCode::cancelled: return "CancelledError";
    case ErrorCode::deadline_exceeded: return "DeadlineExceededError";
    case ErrorCode::backend_failed: return "BackendFailedError";
  }
  return "Error";
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      // What a signal's handler raises comes first. It may be what stopped the run.
      if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) return;
      const nb::module_ errors = nb::module_::import_("pinnace._errors");
      const nb::object made = errors.attr(class_name(error.code()))(std::string(error.what()));
      const nb::object raised = errors.attr("with_remembered_cause")(made);
      PyErr_SetObject(raised.type().ptr(), raised.ptr());
    }
  });
}

}  // namespace pinnace::python

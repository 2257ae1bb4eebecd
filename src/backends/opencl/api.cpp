#include "backends/opencl/api.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "base/errors.hpp"

namespace pinnace::opencl::cl {
namespace {

/// The library is never closed: drivers leave threads and exit handlers behind.
Api load_api() {
  const char* named = ::secure_getenv("PINNACE_OPENCL_LIBRARY");
  const char* file = named != nullptr && *named != '\0' ? named : "libOpenCL.so.1";
  void* library = ::dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    fail(ErrorCode::unsupported, "there is no OpenCL loader: {}", ::dlerror());
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(::dlsym(library, name));
    if (function == nullptr) fail(ErrorCode::unsupported, "{} lacks {}, of OpenCL 1.2", file, name);
  };
  Api functions{};
#define PINNACE_CL_FIND(name, ...) find(functions.name, "cl" #name);
  PINNACE_CL_FUNCTIONS(PINNACE_CL_FIND)
#undef PINNACE_CL_FIND
  return functions;
}

}  // namespace

const Api& api() {
  static const Api functions = load_api();
  return functions;
}

void check(Status status, std::string_view doing) {
  if (status == 0) return;
  if (is_lack_of_memory(status)) {
    fail(ErrorCode::out_of_memory, "OpenCL has too little memory to {}", doing);
  }
  fail(ErrorCode::backend_failed, "OpenCL failed to {}, with error {}", doing, status);
}

}  // namespace pinnace::opencl::cl

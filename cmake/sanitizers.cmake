# The checked builds, which need Clang. PINNACE_SANITIZE is "address" or "thread".

add_compile_definitions(PINNACE_SANITIZED)
add_link_options(-fuse-ld=lld)

if(PINNACE_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
  set(PINNACE_CHECK_KERNELS -O1)
  return()
endif()

# Python loads the runtime before our extension, and hands it on to the commands that it starts. So
# those must use the same shared one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET runtime PARENT_PATH runtime_folder)
# The check of virtual calls makes the build much larger, and finds little that ASan does not.
set(checks -fsanitize=address,undefined -fno-sanitize=vptr)
add_compile_options(${checks} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${checks} -shared-libasan LINKER:-rpath,${runtime_folder} -fprofile-instr-generate)

# Counters in the standard library's and Highway's inline functions would only cost time.
set(counted ${PROJECT_BINARY_DIR}/counted.txt)
file(CONFIGURE OUTPUT ${counted} CONTENT "[clang]
source:${PROJECT_SOURCE_DIR}/src/*=allow
source:${PROJECT_SOURCE_DIR}/cli/*=allow
source:../../src/*=allow
source:../../cli/*=allow
default:forbid
")
set(PINNACE_COUNT_LINES -fprofile-instr-generate -fcoverage-mapping -fprofile-list=${counted})

# Tracing comparisons would halve the speed of the reference kernels, in the tests too.
set(PINNACE_GUIDE_FUZZER -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth)

# With every check, one file of unrolled tiles takes three minutes to compile. With these it takes
# seven seconds, and ASan still sees each access.
set(PINNACE_CHECK_KERNELS -O1 -fno-sanitize-address-use-after-scope -fno-sanitize=undefined
  -fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow
  ${PINNACE_COUNT_LINES})

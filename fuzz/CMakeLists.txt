# libFuzzer targets, which docs/fuzzing.md describes. Only `pinnace_fuzzers` builds them.
add_custom_target(pinnace_fuzzers)

# Clang has this header among its own. GCC is shown it last, so that it keeps to its own intrinsics.
find_path(PINNACE_FUZZER_INCLUDE_DIR fuzzer/FuzzedDataProvider.h
  PATHS /usr/lib/llvm-19/lib/clang/19/include)
if(PINNACE_FUZZER_INCLUDE_DIR AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-idirafter${PINNACE_FUZZER_INCLUDE_DIR})
endif()

# Adds the program fuzz_NAME, which sees the library's internal headers. A build without libFuzzer
# can only compile it, which is enough for clang-tidy.
function(pinnace_add_fuzzer name)
  if(PINNACE_SANITIZE STREQUAL address)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${ARGN})
    # libFuzzer would put the C++ library before a shared runtime of ASan, which must come first.
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -static-libsan)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  endif()
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PRIVATE pinnace_static pinnace_fmt)
  add_dependencies(pinnace_fuzzers fuzz_${name})
endfunction()

add_subdirectory(models)

# The targets that make their own seeds.
add_library(pinnace_fuzz_harness OBJECT EXCLUDE_FROM_ALL harness.cpp)
target_include_directories(pinnace_fuzz_harness PUBLIC .)
target_link_libraries(pinnace_fuzz_harness PRIVATE pinnace_fmt)

pinnace_add_fuzzer(cache cache.cpp)
pinnace_add_fuzzer(labels labels.cpp)
pinnace_add_fuzzer(npy npy.cpp)

# It judges with the parts of `pinnace compare` that need nothing else of the command.
set(compare ${PROJECT_SOURCE_DIR}/cli/compare)
add_library(pinnace_fuzz_judge OBJECT EXCLUDE_FROM_ALL graphs/error_bounds.cpp
  ${compare}/numbers.cpp ${compare}/operators.cpp ${compare}/piece.cpp ${compare}/recording.cpp
  ${compare}/rounding.cpp)
target_include_directories(pinnace_fuzz_judge PUBLIC . ${compare} ${PROJECT_SOURCE_DIR}/testkit)
target_link_libraries(pinnace_fuzz_judge PRIVATE pinnace_cli_common)

pinnace_add_fuzzer(graphs graphs.cpp graphs/arithmetic_steps.cpp graphs/formula_steps.cpp
  graphs/movement_steps.cpp graphs/product_steps.cpp graphs/sketch.cpp graphs/steps.cpp)
set_source_files_properties(graphs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(fuzz_graphs PRIVATE pinnace_fuzz_judge)

foreach(name cache graphs labels npy)
  target_link_libraries(fuzz_${name} PRIVATE
    pinnace_fuzz_harness pinnace_cli_common pinnace_testkit pinnace_static)
endforeach()

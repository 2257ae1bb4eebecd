# libFuzzer targets, which docs/fuzzing.md describes. Only `pinnace_fuzzers` builds them.
add_custom_target(pinnace_fuzzers)

# Adds the program fuzz_NAME, which sees the library's internal headers. A build without libFuzzer
# can only compile it, which is enough for clang-tidy.
function(pinnace_add_fuzzer name)
  if(PINNACE_SANITIZE STREQUAL address)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  endif()
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PRIVATE pinnace_static pinnace_fmt)
  add_dependencies(pinnace_fuzzers fuzz_${name})
endfunction()

# Strict C99 against the shared library, as a user builds it.
add_executable(c99_test c99_test.c)
set_target_properties(c99_test PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(c99_test PRIVATE -pedantic-errors -Wstrict-prototypes)
target_compile_definitions(c99_test PRIVATE EXPECTED_VERSION="${PROJECT_VERSION}")
target_link_libraries(c99_test PRIVATE Pinnace::pinnace)
add_test(NAME c99 COMMAND c99_test ${PROJECT_SOURCE_DIR}/examples/shapes/shapes.tflite
  ${CMAKE_CURRENT_BINARY_DIR}/shapes.pinnace)

pinnace_add_test(c_api ../support/allocation_counter.cpp
  custom_test.cpp model_test.cpp runner_test.cpp watcher_test.cpp)

# A program of its own, since it replaces operator new and the calls that write files.
pinnace_add_test(faults
  failing_allocations.cpp failing_disk.cpp holdings.cpp
  disk_test.cpp memory_test.cpp threads_test.cpp)
target_link_libraries(faults_test PRIVATE pinnace_cli_common pinnace_test_samples)
foreach(call fsync linkat open rename sendfile write)
  target_link_options(faults_test PRIVATE LINKER:--wrap=${call})
endforeach()
target_compile_definitions(faults_test PRIVATE
  PINNACE_SHAPES_FILE="${PROJECT_SOURCE_DIR}/examples/shapes/shapes.tflite")

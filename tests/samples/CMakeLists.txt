# What the tests of faults and of races share.
add_library(pinnace_test_samples STATIC
  ../formats/tflite_writer.cpp dense_files.cpp negating_plugin.cpp problems.cpp)
target_link_libraries(pinnace_test_samples
  PUBLIC pinnace_test_support PRIVATE pinnace_protozero pinnace_tflite_schema)
add_dependencies(pinnace_test_samples sample_backend)
target_compile_definitions(pinnace_test_samples PRIVATE
  PINNACE_SAMPLE_PLUGINS="$<TARGET_FILE_DIR:sample_backend>")

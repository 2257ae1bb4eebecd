pinnace_add_test(formats
  native_refusal_test.cpp
  native_test.cpp
  tflite_import_test.cpp
  tflite_refusal_test.cpp
  tflite_writer.cpp
)
target_link_libraries(formats_test PRIVATE pinnace_native_schema pinnace_tflite_schema)
target_compile_definitions(formats_test PRIVATE
  PINNACE_VERSION_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.pinnace")

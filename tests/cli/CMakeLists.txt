# The command's own tests are in Python. This one also shows that the shared library is whole.
if(PINNACE_BUILD_EXAMPLES)
  add_test(NAME example COMMAND classify shapes.tflite labels.txt
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples/shapes)
  set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "^ring 0\\.9")
endif()

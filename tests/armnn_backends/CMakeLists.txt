# Dynamic backends with one fault each.
foreach(fault NewerVersion NoFactory NullBackend)
  add_library(faulty_armnn_${fault} MODULE faulty_backend.cpp)
  target_link_libraries(faulty_armnn_${fault} PRIVATE Pinnace::armnn)
  string(TOUPPER ${fault} definition)
  target_compile_definitions(faulty_armnn_${fault} PRIVATE ${definition} FAULT="${fault}")
  set_target_properties(faulty_armnn_${fault} PROPERTIES
    PREFIX "" OUTPUT_NAME Faulty_${fault}_backend CXX_VISIBILITY_PRESET default UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/faulty-armnn-backends)
  list(APPEND faulty faulty_armnn_${fault})
endforeach()

add_executable(armnn_backends_test
  classes_test.cpp counters_test.cpp mirror_test.cpp runtime_test.cpp spy.cpp subgraph_test.cpp)
target_link_libraries(armnn_backends_test PRIVATE
  Pinnace::armnn Pinnace::testkit Pinnace::pinnace GTest::gmock_main)
target_include_directories(armnn_backends_test PRIVATE ${PROJECT_SOURCE_DIR}/adapters/armnn)
target_compile_definitions(armnn_backends_test PRIVATE
  EXAMPLE_BACKENDS="$<TARGET_FILE_DIR:adder_backend>")
add_dependencies(armnn_backends_test adder_backend fuser_backend ${faulty})
add_test(NAME armnn_backends COMMAND armnn_backends_test)

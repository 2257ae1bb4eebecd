# It sees only what an application does.
add_executable(armnn_api_test
  layers_test.cpp options_test.cpp parsers_test.cpp runtime_test.cpp support_test.cpp
  watching_test.cpp)
target_link_libraries(armnn_api_test PRIVATE Pinnace::armnn GTest::gmock_main)
add_dependencies(armnn_api_test sample_backend)
target_compile_definitions(armnn_api_test PRIVATE
  PINNACE_PLUGINS="$<TARGET_FILE_DIR:sample_backend>" PINNACE_ROOT="${PROJECT_SOURCE_DIR}")
add_test(NAME armnn_api COMMAND armnn_api_test)

# Plugins with one fault each, in a folder of their own.
foreach(fault NoEntry NoBackend NewerMajor NewerMinor NoRun TakenName ArmNN Unresolved WrongSum)
  add_library(faulty_${fault} MODULE faulty_plugin.c)
  target_link_libraries(faulty_${fault} PRIVATE Pinnace::plugin)
  string(TOUPPER ${fault} definition)
  target_compile_definitions(faulty_${fault} PRIVATE ${definition})
  set_target_properties(faulty_${fault} PROPERTIES PREFIX "" OUTPUT_NAME Faulty_${fault}_backend
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/faulty-plugins)
  list(APPEND plugins faulty_${fault})
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  add_library(mock_backend MODULE mock_plugin.cpp)
  target_include_directories(mock_backend PRIVATE ${PROJECT_SOURCE_DIR}/testkit)
  target_link_libraries(mock_backend PRIVATE Pinnace::testkit Pinnace::pinnace)
  set_target_properties(mock_backend PROPERTIES PREFIX "" OUTPUT_NAME Test_Mock_backend
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock-plugin)
endif()

pinnace_add_test(kit ../support/allocation_counter.cpp
  c_api_test.cpp cache_test.cpp discovery_test.cpp memory_test.cpp operator_set_test.cpp
  plugin_test.cpp profiling_test.cpp split_test.cpp)
target_link_libraries(kit_test PRIVATE Pinnace::testkit pinnace_static nlohmann_json::nlohmann_json)
add_dependencies(kit_test sample_backend ${plugins})
target_compile_definitions(kit_test PRIVATE
  PINNACE_SAMPLE_PLUGIN="$<TARGET_FILE:sample_backend>"
  PINNACE_FAULTY_PLUGINS="${PROJECT_BINARY_DIR}/faulty-plugins"
  PINNACE_OPERATOR_SET="${CMAKE_CURRENT_SOURCE_DIR}/operators_1_0.txt")

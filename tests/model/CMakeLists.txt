# This program sees only what a user does, so a missing export fails to link.
add_executable(model_test
  accuracy_test.cpp builder_test.cpp input_shapes_test.cpp model_test.cpp save_test.cpp)
target_include_directories(model_test PRIVATE ..)
target_link_libraries(model_test PRIVATE Pinnace::pinnace GTest::gmock_main)
target_compile_definitions(model_test PRIVATE
  PINNACE_SHARED_MODELS="${PROJECT_SOURCE_DIR}/../shared/models")
add_test(NAME model COMMAND model_test --gtest_brief=1)

add_test(NAME exports COMMAND ${CMAKE_COMMAND}
  -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:pinnace> -DHEADERS=${PROJECT_SOURCE_DIR}/include/pinnace
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)

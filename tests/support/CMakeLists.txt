add_library(pinnace_test_support STATIC round_trip.cpp tensors.cpp)
target_include_directories(pinnace_test_support PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pinnace_test_support PUBLIC pinnace_static pinnace_fmt GTest::gmock)

pinnace_add_test(reference backend_test.cpp)

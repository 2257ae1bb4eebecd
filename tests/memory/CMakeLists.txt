pinnace_add_test(memory layout_test.cpp)

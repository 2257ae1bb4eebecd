pinnace_add_test(graph graph_test.cpp validate_test.cpp)

# test_armnn_names.py builds this against the installed files. It is listed here for clang-tidy.
add_library(armnn_delegate_client OBJECT EXCLUDE_FROM_ALL armnn_client.cpp)
target_include_directories(armnn_delegate_client PRIVATE ${PROJECT_SOURCE_DIR}/adapters/litert/include)
target_link_libraries(armnn_delegate_client PRIVATE Pinnace::armnn)

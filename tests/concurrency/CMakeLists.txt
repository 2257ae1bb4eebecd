pinnace_add_test(concurrency concurrency_test.cpp)
target_link_libraries(concurrency_test PRIVATE pinnace_test_samples)

# ThreadSanitizer does not see an access of more than 16 bytes.
if(PINNACE_SANITIZE STREQUAL thread AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_tests_properties(concurrency PROPERTIES ENVIRONMENT PINNACE_ISA=sse4)
endif()

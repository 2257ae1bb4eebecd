# Test code is cheap to run and dear to optimize.
add_compile_options(-O0)

# An emulator takes minutes over these sweeps, which all run natively. tests/cross gives it the
# kernels and real models.
string(JOIN : slow_when_emulated
  *VisionModels* *LongChain* *AnyThatFails* *EachRefusedAllocation *SurvivesChangedBytes*
  *RunsWhateverTheTypeRulesAccept *RandomGraphs* *MoreThan4GiB* Splits.* Conformance.*)

# The programs in which threads meet. They are all that is built and run under ThreadSanitizer.
set(concurrent_tests concurrency runtime team)
add_custom_target(pinnace_concurrent_tests)

# Adds the program NAME_test, which sees the library's internal headers.
function(pinnace_add_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE pinnace_test_support GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_test)
  if(name IN_LIST concurrent_tests)
    set_tests_properties(${name} PROPERTIES LABELS concurrent)
    add_dependencies(pinnace_concurrent_tests ${name}_test)
  endif()
  if(CMAKE_CROSSCOMPILING)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT GTEST_FILTER=-${slow_when_emulated})
  endif()
endfunction()

foreach(folder support base graph ops formats model passes memory backends runtime c_api kit testkit
    samples concurrency compatibility)
  add_subdirectory(${folder})
endforeach()

# ThreadSanitizer's operator new cannot be replaced.
if(PINNACE_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING AND NOT PINNACE_SANITIZE STREQUAL thread)
  add_subdirectory(faults)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(armnn_files)
  add_subdirectory(opencl)
  add_subdirectory(small)
endif()
if(PINNACE_BUILD_ARMNN AND PINNACE_BUILD_DELEGATE)
  add_subdirectory(delegate)
endif()
if(PINNACE_BUILD_ARMNN AND PINNACE_BUILD_EXAMPLES)
  add_subdirectory(armnn_api)
  add_subdirectory(armnn_backends)
endif()

# Test code is cheap to run and dear to optimize.
add_compile_options(-O0)

# An emulator takes minutes over these sweeps, which all run natively. tests/cross gives it the
# kernels and real models.
string(JOIN : slow_when_emulated
  *VisionModels* *LongChain* *AnyThatFails* *EachRefusedAllocation *SurvivesChangedBytes*
  *RunsWhateverTheTypeRulesAccept *RandomGraphs* *MoreThan4GiB* Splits.* Conformance.*)

# Adds the program NAME_test, which sees the library's internal headers.
function(pinnace_add_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE pinnace_test_support GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_test)
  if(CMAKE_CROSSCOMPILING)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT GTEST_FILTER=-${slow_when_emulated})
  endif()
endfunction()

foreach(folder support base graph ops formats model passes memory backends runtime c_api kit testkit)
  add_subdirectory(${folder})
endforeach()
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(armnn_files)
  add_subdirectory(opencl)
endif()
if(PINNACE_BUILD_ARMNN AND PINNACE_BUILD_DELEGATE)
  add_subdirectory(delegate)
endif()
if(PINNACE_BUILD_ARMNN AND PINNACE_BUILD_EXAMPLES)
  add_subdirectory(armnn_api)
  add_subdirectory(armnn_backends)
endif()

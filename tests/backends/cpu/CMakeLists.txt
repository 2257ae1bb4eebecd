pinnace_add_test(cpu
  attention_cases.cpp
  cases.cpp
  convolution_cases.cpp
  elementwise_cases.cpp
  fusion_test.cpp
  guarded_buffer.cpp
  half_test.cpp
  harness.cpp
  indexing_cases.cpp
  kernels_test.cpp
  line_cases.cpp
  lowering_test.cpp
  other_cases.cpp
  recurrent_cases.cpp
)
add_subdirectory(simulated)
target_link_libraries(cpu_test PRIVATE pinnace_simulated_kernels)

# Sanitized kernels are less inlined, and are never installed.
if(PINNACE_SANITIZE)
  return()
endif()
get_property(isa_targets DIRECTORY ${PROJECT_SOURCE_DIR}/src/backends/cpu/kernels
  PROPERTY BUILDSYSTEM_TARGETS)
foreach(target ${isa_targets})
  string(REPLACE pinnace_kernels_ "" isa ${target})
  add_test(NAME cpu_symbols_${isa} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa}
    "-DOBJECTS=$<TARGET_OBJECTS:${target}>" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
endforeach()

# The kernels of the x86 sets that this processor lacks, compiled to AVX2 through SIMDe, so that
# the tests run them all the same.
option(PINNACE_SIMULATE_ALL_ISAS "Test through SIMDe even the sets that this processor has" OFF)

add_library(pinnace_simulated_kernels STATIC tables.cpp)
target_link_libraries(pinnace_simulated_kernels PRIVATE pinnace_test_support)
# The sanitizers would take too long to compile them, and so see only the processor's own sets.
if(NOT TARGET pinnace_kernels_avx512 OR PINNACE_SANITIZE)
  return()
endif()

set(native_flags "")
if(NOT PINNACE_SIMULATE_ALL_ISAS)
  file(STRINGS /proc/cpuinfo native_flags REGEX "^flags" LIMIT_COUNT 1)
  string(REPLACE " " ";" native_flags "${native_flags}")
endif()
find_path(PINNACE_SIMDE_INCLUDE_DIR simde/x86/avx512.h)

set(kernels ${PROJECT_SOURCE_DIR}/src/backends/cpu/kernels)
foreach(variable int8_sources other_sources avx2)
  get_directory_property(${variable} DIRECTORY ${kernels} DEFINITION ${variable})
endforeach()

# As pinnace_add_isa, unless the processor has `flag`. The rest are definitions.
function(pinnace_simulate_isa isa flag base)
  if(flag IN_LIST native_flags)
    return()
  elseif(NOT PINNACE_SIMDE_INCLUDE_DIR)
    message(WARNING "SIMDe is not installed, so the tests do not simulate ${isa}")
    return()
  endif()
  set(sources ${int8_sources})
  if(isa STREQUAL base)
    list(APPEND sources ${other_sources})
  endif()
  list(TRANSFORM sources PREPEND ${kernels}/)

  set(target pinnace_simulated_${isa})
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  if(TARGET pinnace_simulated_${base})
    set(base simulated_${base})
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${PINNACE_SIMDE_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE hwy::hwy)
  target_compile_definitions(${target} PRIVATE
    PINNACE_ISA_NAME=simulated_${isa} PINNACE_BASE_ISA_NAME=${base} HWY_DISABLE_PCLMUL_AES ${ARGN})
  # The native build of the same sources gives their warnings.
  target_compile_options(${target} PRIVATE -O1 -w -Wno-psabi ${avx2}
    -include ${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp)
  target_sources(pinnace_simulated_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
  string(TOUPPER ${isa} name)
  target_compile_definitions(pinnace_simulated_kernels PRIVATE PINNACE_HAS_SIMULATED_${name})
endfunction()

set(wide HWY_BASELINE_TARGETS=HWY_AVX3 HWY_COMPILE_ONLY_STATIC)
pinnace_simulate_isa(avx_vnni avx_vnni avx2 PINNACE_SIMULATES_VNNI)
pinnace_simulate_isa(avx512 avx512bw avx512 ${wide})
pinnace_simulate_isa(avx512_vnni avx512_vnni avx512 ${wide} PINNACE_SIMULATES_VNNI)

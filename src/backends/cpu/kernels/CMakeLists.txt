set(int8_sources depthwise_int8.cpp gemm_int8.cpp table.cpp)
set(other_sources
  activations.cpp
  attention_block.cpp
  attention_rows.cpp
  binary.cpp
  block_weights.cpp
  cast.cpp
  convert.cpp
  curves.cpp
  depthwise.cpp
  depthwise_tile.cpp
  fft.cpp
  gemm_float.cpp
  normalize.cpp
  plain.cpp
  pool.cpp
  product_inputs.cpp
  product_sums.cpp
  recurrent.cpp
  recurrent_integer.cpp
  reduce.cpp
  resize.cpp
  transpose.cpp
  winograd.cpp
)

# Compiles the kernels for one instruction set, as a static Highway target. Highway's own dispatch
# would pick NEON only where there is AES, which a Raspberry Pi 4 lacks. isa.cpp picks instead.
# A set that only multiplies int8 in a new way takes its other kernels from `base`.
function(pinnace_add_isa isa base)
  set(target pinnace_kernels_${isa})
  add_library(${target} OBJECT ${int8_sources} "$<$<STREQUAL:${isa},${base}>:${other_sources}>")
  # Tuning a kernel rebuilds it for every set, so it stays a unit of its own.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Highway's headers are all that static targets need.
  target_link_libraries(${target} PRIVATE hwy::hwy)
  target_compile_definitions(${target} PRIVATE
    PINNACE_ISA_NAME=${isa} PINNACE_BASE_ISA_NAME=${base} HWY_DISABLE_PCLMUL_AES)
  # Optimized in every build type: otherwise Highway's helpers are emitted as shared inline functions.
  target_compile_options(${target} PRIVATE -O2 ${ARGN} ${PINNACE_CHECK_KERNELS})
  foreach(library pinnace pinnace_static)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()

pinnace_add_isa(baseline baseline -DHWY_COMPILE_ONLY_SCALAR)
if(NOT PINNACE_SIMD)
  target_compile_definitions(pinnace_objects PRIVATE PINNACE_SCALAR_ONLY)
  return()
endif()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" PINNACE_TARGETS_X86_64)
check_cxx_symbol_exists(__aarch64__ "" PINNACE_TARGETS_AARCH64)
check_cxx_symbol_exists(__ARM_ARCH_7A__ "" PINNACE_TARGETS_ARMV7)
# On Arm, GCC's first scheduling pass hoists loads until the tiles' sums spill.
set(keep_order $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
if(PINNACE_TARGETS_X86_64)
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(avx512 ${avx2} -mavx512f -mavx512cd -mavx512vl -mavx512dq -mavx512bw)
  pinnace_add_isa(sse4 sse4 -msse4.2)
  pinnace_add_isa(avx2 avx2 ${avx2})
  pinnace_add_isa(avx_vnni avx2 ${avx2} -mavxvnni)
  pinnace_add_isa(avx512 avx512 ${avx512})
  pinnace_add_isa(avx512_vnni avx512 ${avx512} -mavx512vnni)
elseif(PINNACE_TARGETS_AARCH64)
  # Highway's NEON functions are marked +crypto and inline only into code that is too. No kernel
  # uses those instructions.
  pinnace_add_isa(neon neon -march=armv8-a+crypto ${keep_order})
  pinnace_add_isa(neon_dot neon -march=armv8.2-a+crypto+dotprod ${keep_order})
  pinnace_add_isa(neon_i8mm neon -march=armv8.2-a+crypto+dotprod+i8mm ${keep_order})
  # This one has a table of another kind, which extends the sets from Armv8.2 on.
  pinnace_add_isa(neon_fp16 neon -march=armv8.2-a+crypto+fp16 ${keep_order})
  set_property(TARGET pinnace_kernels_neon_fp16
    PROPERTY SOURCES gemm_half.cpp half_scaling.cpp half_table.cpp)
elseif(PINNACE_TARGETS_ARMV7)
  # Highway's headers name float16, which GCC has here only with a format.
  pinnace_add_isa(neon neon -mfpu=neon-vfpv4 $<$<CXX_COMPILER_ID:GNU>:-mfp16-format=ieee>
    ${keep_order})
endif()

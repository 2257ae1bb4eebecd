add_library(pinnace_delegate SHARED
  compiled_model.cpp
  delegate.cpp
  host_graph.cpp
  operator_table.cpp
  option_values.cpp
  parameters.cpp
  partition.cpp
  profiler.cpp
  screening.cpp
  selection.cpp
  settings.cpp
  tensors.cpp
  writer.cpp
)
target_link_libraries(pinnace_delegate PRIVATE
  Pinnace::pinnace_static pinnace_fmt pinnace_tflite_schema)
target_compile_options(pinnace_delegate PRIVATE -O1) # It only passes pointers on during a run.

# The pool's threads outlive any delegate, so their code must stay mapped.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(pinnace_delegate PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(pinnace_delegate PROPERTIES LINK_DEPENDS ${exports})

if(PINNACE_INSTALL)
  install(TARGETS pinnace_delegate LIBRARY COMPONENT delegate)
endif()
if(PINNACE_INSTALL AND PINNACE_BUILD_ARMNN)
  set(on_request COMPONENT armnn EXCLUDE_FROM_ALL)
  set(link ${CMAKE_CURRENT_BINARY_DIR}/libarmnnDelegate.so)
  file(CREATE_LINK libpinnace_delegate.so ${link} SYMBOLIC)
  install(TARGETS pinnace_delegate LIBRARY ${on_request})
  install(FILES ${link} TYPE LIB ${on_request})
  install(FILES include/armnn_delegate.hpp include/DelegateOptions.hpp TYPE INCLUDE ${on_request})
endif()

# With no counters of its own it has as many as the NNAPI library, in another order. LLVM would then
# give both the same file of counts, and fail to merge them.
if(PINNACE_COUNT_LINES)
  target_compile_options(pinnace_delegate PRIVATE -fprofile-instr-generate)
endif()

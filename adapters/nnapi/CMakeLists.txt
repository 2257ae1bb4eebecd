# The NNAPI support library. It holds all of Pinnace, so that an application ships one file.
add_library(pinnace_nnapi SHARED
  client_model.cpp
  compilation.cpp
  device.cpp
  diagnostics.cpp
  driver_table.cpp
  event.cpp
  execution.cpp
  execution_calls.cpp
  failure.cpp
  memory.cpp
  memory_description.cpp
  operand.cpp
  operations/elementwise.cpp
  operations/image.cpp
  operations/layer.cpp
  operations/movement.cpp
  operations/operation.cpp
  operations/products.cpp
  operations/recurrent.cpp
  operations/reductions.cpp
  operations/signature.cpp
  options.cpp
  placement.cpp
  specialization.cpp
)
target_link_libraries(pinnace_nnapi PRIVATE pinnace_static Threads::Threads)
target_compile_options(pinnace_nnapi PRIVATE $<$<CONFIG:Release>:-O1>) # No hot loop is here.
# -Bsymbolic keeps the table on our functions in a process that has another NNAPI. With nodelete, a
# dlclose leaves the code in place for the threads of the pool.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(pinnace_nnapi PRIVATE
  LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete)
set_target_properties(pinnace_nnapi PROPERTIES LINK_DEPENDS ${exports})

if(PINNACE_INSTALL)
  install(TARGETS pinnace_nnapi LIBRARY COMPONENT nnapi)
endif()
if(PINNACE_INSTALL AND PINNACE_BUILD_ARMNN)
  # A copy and not a link, as an Android package holds none.
  install(FILES $<TARGET_FILE:pinnace_nnapi> TYPE LIB RENAME libarmnn_support_library.so
    COMPONENT armnn EXCLUDE_FROM_ALL)
endif()

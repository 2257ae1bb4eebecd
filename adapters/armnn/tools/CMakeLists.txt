# Arm NN's three commands. They share one translation unit, so that CLI11 is compiled once.
add_library(pinnace_armnn_tools STATIC
  accuracy_tool.cpp
  command_line.cpp
  converter.cpp
  execute_flags.cpp
  execute_network.cpp
  loaded_network.cpp
  named_ports.cpp
  tensor_files.cpp
  # The shared library keeps its copy of fmt to itself.
  $<FILTER:$<TARGET_OBJECTS:pinnace_objects>,INCLUDE,/base/fmt\\.cpp\\.o$>
)
target_include_directories(pinnace_armnn_tools PRIVATE ..)
target_link_libraries(pinnace_armnn_tools PRIVATE
  pinnace_cli_common pinnace_armnn pinnace CLI11::CLI11 Threads::Threads)
target_compile_options(pinnace_armnn_tools PRIVATE -O0)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE bindir_to_libdir)

function(pinnace_add_armnn_tool name entry)
  add_executable(${name} main.cpp)
  target_compile_definitions(${name} PRIVATE PINNACE_TOOL=${entry})
  target_link_libraries(${name} PRIVATE pinnace_armnn_tools)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN/${bindir_to_libdir})
  if(PINNACE_INSTALL)
    install(TARGETS ${name} RUNTIME COMPONENT armnn EXCLUDE_FROM_ALL)
  endif()
endfunction()

pinnace_add_armnn_tool(ArmnnConverter convert_to_armnn)
pinnace_add_armnn_tool(ExecuteNetwork execute_network)
pinnace_add_armnn_tool(ModelAccuracyTool measure_accuracy)

# Arm NN's C++ API, over Pinnace's public one. Every folder adds its sources to this one library.
# Its soname is our own, since a program that was built against Arm NN must be compiled again.
add_library(pinnace_armnn SHARED)
add_library(Pinnace::armnn ALIAS pinnace_armnn)
set_target_properties(pinnace_armnn PROPERTIES
  OUTPUT_NAME pinnace-armnn VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET default LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  INSTALL_RPATH $ORIGIN)
target_include_directories(pinnace_armnn PUBLIC include PRIVATE . ${PROJECT_SOURCE_DIR}/src/writing)
target_link_libraries(pinnace_armnn PRIVATE pinnace pinnace_armnn_schema Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(pinnace_armnn PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# It only describes networks and passes pointers on, and is dear to optimize.
target_compile_options(pinnace_armnn PRIVATE -O0)

# In the order of the layers: each may include only those before it.
add_subdirectory(basics)
add_subdirectory(network)
add_subdirectory(files)
add_subdirectory(parsers)
add_subdirectory(backends)
add_subdirectory(runtime)

# As in the core, each folder is one translation unit.
set_target_properties(pinnace_armnn PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources pinnace_armnn SOURCES)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP armnn_${folder})
endforeach()

if(PINNACE_BUILD_CLI)
  add_subdirectory(tools)
endif()
if(PINNACE_INSTALL)
  include(install.cmake)
endif()

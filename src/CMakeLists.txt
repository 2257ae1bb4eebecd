add_library(pinnace SHARED)
add_library(pinnace_static STATIC)

# Adds a target to which folders add their sources, and from which both libraries are linked.
function(pinnace_add_objects target)
  add_library(${target} OBJECT)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src/.)
  target_link_libraries(${target} PUBLIC pinnace_fmt Threads::Threads)
  target_compile_options(${target} PRIVATE ${PINNACE_COUNT_LINES} ${PINNACE_GUIDE_FUZZER})
  target_sources(pinnace PRIVATE $<TARGET_OBJECTS:${target}>)
  target_sources(pinnace_static PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The same for a large folder that no run reaches, in which GCC is to inline, copy and pad less.
# With -Os it warns falsely of std::optional. These objects come after the rest, so the shared
# library takes an inline function that both have from the code that is built for speed.
function(pinnace_add_cold_objects target)
  pinnace_add_objects(${target})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -fno-inline-functions --param=max-inline-insns-single=5
      -fno-align-functions -fno-align-jumps -fno-align-loops
      -freorder-blocks-algorithm=simple -fno-reorder-blocks-and-partition)
  endif()
endfunction()

pinnace_add_objects(pinnace_objects)
set_target_properties(pinnace PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(pinnace PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(pinnace_static PROPERTIES OUTPUT_NAME pinnace)
foreach(library pinnace pinnace_static)
  add_library(Pinnace::${library} ALIAS ${library})
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# A plugin needs the headers alone.
add_library(pinnace_plugin INTERFACE)
add_library(Pinnace::plugin ALIAS pinnace_plugin)
set_target_properties(pinnace_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(pinnace_plugin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# In the order of the layers: each may include only those before it.
add_subdirectory(base)
add_subdirectory(tracing)
add_subdirectory(graph)
add_subdirectory(ops)
add_subdirectory(accuracy)
add_subdirectory(passes)
add_subdirectory(formats/tflite)
add_subdirectory(formats/onnx)
add_subdirectory(formats/armnn)
add_subdirectory(formats/native)
add_subdirectory(model)
add_subdirectory(memory)
add_subdirectory(backend_api)
add_subdirectory(backends/reference)
add_subdirectory(backends/cpu)
add_subdirectory(backends/opencl)
add_subdirectory(backends/plugin)
add_subdirectory(runtime)
add_subdirectory(c_api)

# In a unity build each folder is one translation unit, so a clash of names shows at once and stays
# within the folder.
set_target_properties(pinnace_objects PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources pinnace_objects SOURCES)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  # Both backends have a folder "lowering", and that of opencl is small enough to go with the rest.
  string(REPLACE /opencl/lowering /opencl folder ${folder})
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

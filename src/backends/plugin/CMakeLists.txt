if(NOT PINNACE_BACKEND_PLUGINS)
  return()
endif()

target_sources(pinnace_objects PRIVATE
  backend.cpp
  discovery.cpp
  graph_view.cpp
  install_folder.cpp
  instance.cpp
  library.cpp
  memory.cpp
  partition.cpp
  partition_cache.cpp
  profiling.cpp
)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE bindir_to_libdir)
set_source_files_properties(install_folder.cpp TARGET_DIRECTORY pinnace_objects
  PROPERTIES COMPILE_DEFINITIONS PINNACE_BINDIR_TO_LIBDIR="${bindir_to_libdir}")

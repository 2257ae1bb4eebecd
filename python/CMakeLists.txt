find_package(Python 3.10 REQUIRED
  COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(pinnace_python STABLE_ABI NOMINSIZE NB_DOMAIN pinnace NB_SUPPRESS_WARNINGS
  src/accuracy.cpp
  src/buffer.cpp
  src/builder.cpp
  src/custom.cpp
  src/dlpack.cpp
  src/errors.cpp
  src/gil.cpp
  src/model.cpp
  src/module.cpp
  src/ports.cpp
  src/profiling.cpp
  src/program.cpp
  src/runner.cpp
  src/signals.cpp
  src/types.cpp
  src/watcher.cpp
)
target_link_libraries(pinnace_python PRIVATE Pinnace::pinnace_static)
# Another copy of the library in the process must not stand in for this one.
target_link_options(pinnace_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs=ALL>)

# The project's warnings are not for nanobind's own sources.
get_directory_property(nanobind_targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM nanobind_targets pinnace_python)
target_compile_options(${nanobind_targets} PRIVATE -w)
set_target_properties(${nanobind_targets} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# With links to the sources beside the extension, the package can be imported from the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/pinnace)
set_target_properties(pinnace_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pinnace pinnace/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pinnace/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
if(TARGET pinnace_delegate)
  get_target_property(folder pinnace_delegate LIBRARY_OUTPUT_DIRECTORY)
  set(delegate libpinnace_delegate.so)
  file(CREATE_LINK ${folder}/${delegate} ${package}/${delegate} SYMBOLIC)
endif()

# The wheel's contents. An install for C and C++ leaves them out.
install(TARGETS pinnace_python LIBRARY DESTINATION pinnace COMPONENT python EXCLUDE_FROM_ALL)
if(TARGET pinnace_delegate)
  install(TARGETS pinnace_delegate LIBRARY DESTINATION pinnace COMPONENT python EXCLUDE_FROM_ALL)
endif()
if(SKBUILD AND TARGET pinnace_cli)
  install(TARGETS pinnace_cli
    RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python EXCLUDE_FROM_ALL)
endif()

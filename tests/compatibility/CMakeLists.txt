# All here is built twice: on the headers of the first release, and on today's. Both run with today's
# library. clang-tidy checks the later of the two.
set(release ${CMAKE_CURRENT_SOURCE_DIR}/release_0_1)
set(released_headers ${release}/include)
set(current_headers ${PROJECT_SOURCE_DIR}/include)

foreach(age released current)
  set(plugins ${CMAKE_CURRENT_BINARY_DIR}/${age}-plugin)
  add_library(${age}_plugin MODULE ${release}/plugin.c)
  set_target_properties(${age}_plugin PROPERTIES PREFIX "" OUTPUT_NAME Old_Adder_backend
    LIBRARY_OUTPUT_DIRECTORY ${plugins})

  foreach(language c cpp)
    set(client ${age}_${language}_client)
    add_executable(${client} ${release}/client.${language})
    target_link_libraries(${client} PRIVATE $<LINK_ONLY:pinnace> Threads::Threads)
    add_dependencies(${client} ${age}_plugin)
    add_test(NAME ${client} COMMAND ${client} ${plugins} WORKING_DIRECTORY ${release}/files)
  endforeach()

  add_library(${age}_layout OBJECT layout.cpp)
  target_compile_definitions(${age}_layout PRIVATE LAYOUT=${age}_layout)
  target_compile_options(${age}_layout PRIVATE -Wno-invalid-offsetof)

  foreach(target plugin c_client cpp_client layout)
    target_include_directories(${age}_${target} PRIVATE ${${age}_headers})
  endforeach()
endforeach()

add_executable(layout_test layout_test.cpp)
target_link_libraries(layout_test PRIVATE released_layout current_layout)
add_test(NAME layout COMMAND layout_test)

pinnace_add_test(data data_test.cpp fingerprint_test.cpp)
pinnace_add_test(team team_test.cpp)

add_library(team_module MODULE team_module.cpp)
target_include_directories(team_module PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(team_module PRIVATE pinnace_static)
# glibc never unloads a library that exports one of the standard library's inline variables.
target_link_options(team_module PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

add_dependencies(team_test team_module)
target_link_libraries(team_test PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(team_test PRIVATE PINNACE_TEAM_MODULE="$<TARGET_FILE:team_module>")

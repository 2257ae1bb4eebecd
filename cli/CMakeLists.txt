add_subdirectory(common)
add_subdirectory(compare)

add_executable(pinnace_cli
  accuracy.cpp
  arguments.cpp
  backends.cpp
  bench.cpp
  compile.cpp
  conform.cpp
  convert.cpp
  dot.cpp
  inputs.cpp
  inspect.cpp
  json.cpp
  limit_flag.cpp
  load.cpp
  main.cpp
  predictions.cpp
  profile/command.cpp
  profile/measure.cpp
  profile/page.cpp
  profile/peak.cpp
  profile/tables.cpp
  run.cpp
  saved_case.cpp
  timing.cpp
  tracing.cpp
)
pinnace_embed(pinnace_profile_page profile_page_parts.inc profile/page)
add_dependencies(pinnace_cli pinnace_profile_page)
target_include_directories(pinnace_cli PRIVATE ${PROJECT_BINARY_DIR}/generated)
set_target_properties(pinnace_cli PROPERTIES OUTPUT_NAME pinnace)
target_link_libraries(pinnace_cli PRIVATE
  pinnace_cli_compare pinnace_cli_common Pinnace::testkit Pinnace::pinnace_static
  CLI11::CLI11 nlohmann_json::nlohmann_json)

# These hold large template libraries that run once, so optimizing them only slows the build.
set_source_files_properties(arguments.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

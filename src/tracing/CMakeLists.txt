target_sources(pinnace_objects PRIVATE
  built_in_counters.cpp
  counters.cpp
  events.cpp
  label.cpp
  quoting.cpp
  recording.cpp
  sampler.cpp
  stream.cpp
  switchboard.cpp
  ticker.cpp
  trace.cpp
)
target_include_directories(pinnace_objects SYSTEM PRIVATE
  $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(quoting.cpp TARGET_DIRECTORY pinnace_objects
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_sources(pinnace_armnn PRIVATE
  backend_helper.cpp
  bound_model.cpp
  built_in_backends.cpp
  cache_files.cpp
  choices.cpp
  debugger.cpp
  device_spec.cpp
  external_profiling.cpp
  fallback.cpp
  gpu_cache.cpp
  loaded_network.cpp
  optimize.cpp
  optimized_network.cpp
  placed_support.cpp
  port_table.cpp
  profiler.cpp
  registry.cpp
  runtime.cpp
  shape_checks.cpp)
target_link_libraries(pinnace_armnn PRIVATE nlohmann_json::nlohmann_json)

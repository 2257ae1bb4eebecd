target_sources(pinnace_objects PRIVATE
  arguments.cpp
  custom.cpp
  model.cpp
  profiling.cpp
  program.cpp
  registry.cpp
  runner.cpp
  status.cpp
  types.cpp
  version.cpp
  watcher.cpp
)

target_sources(pinnace_objects PRIVATE
  allowance.cpp
  budget.cpp
  bytes.cpp
  callers_code.cpp
  cores.cpp
  deferred_bytes.cpp
  digest.cpp
  errors.cpp
  fingerprint.cpp
  float_mode.cpp
  fmt.cpp
  mapped_file.cpp
  name_table.cpp
  regular_file.cpp
  replace_file.cpp
  sizes.cpp
  stopping.cpp
  system_files.cpp
  team.cpp
  tensor.cpp
  thread_pool.cpp
  types.cpp
  version.cpp
)
set_source_files_properties(version.cpp TARGET_DIRECTORY pinnace_objects
  PROPERTIES COMPILE_DEFINITIONS PINNACE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(fmt.cpp TARGET_DIRECTORY pinnace_objects
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT PINNACE_BACKEND_OPENCL)
  return()
endif()

pinnace_embed(pinnace_opencl_kernels opencl/kernels.inc kernels)
add_dependencies(pinnace_objects pinnace_opencl_kernels)

target_sources(pinnace_objects PRIVATE
  api.cpp
  backend.cpp
  device.cpp
  kernel_cache.cpp
  launch.cpp
  memory.cpp
  plan.cpp
  session.cpp
  sources.cpp
  tuner.cpp
  tuning_record.cpp
  lowering/attention.cpp
  lowering/elementwise.cpp
  lowering/epilogue.cpp
  lowering/images.cpp
  lowering/lines.cpp
  lowering/lowering.cpp
  lowering/movement.cpp
  lowering/product_tiles.cpp
  lowering/products.cpp
  lowering/rules.cpp
  lowering/storage.cpp
  lowering/walk.cpp
  lowering/weights.cpp
)
# So that a change to a kernel compiles little again.
set_source_files_properties(sources.cpp TARGET_DIRECTORY pinnace_objects
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

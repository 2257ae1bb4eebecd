pinnace_add_test(runtime
  custom_test.cpp limits_test.cpp placement_test.cpp runner_test.cpp sharing_test.cpp
  staged_test.cpp stopping_test.cpp watching_test.cpp)

# A program of its own, since it replaces malloc.
pinnace_add_test(allocation ../support/allocation_counter.cpp allocation_test.cpp)
target_compile_definitions(allocation_test PRIVATE
  PINNACE_SHARED_MODELS="${PROJECT_SOURCE_DIR}/../shared/models")

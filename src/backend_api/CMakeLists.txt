target_sources(pinnace_objects PRIVATE blob_cache.cpp step_info.cpp)

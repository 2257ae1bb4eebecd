target_sources(pinnace_objects PRIVATE backend.cpp)

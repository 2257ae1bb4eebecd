target_sources(pinnace_objects PRIVATE tally.cpp)

target_sources(pinnace_objects PRIVATE
  layout.cpp
  offset_allocator.cpp
)

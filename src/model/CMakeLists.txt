target_sources(pinnace_objects PRIVATE
  builder.cpp
  model.cpp
  model_file.cpp
)

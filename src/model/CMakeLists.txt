target_sources(pinnace_objects PRIVATE
  builder.cpp
  input_shapes.cpp
  model.cpp
  model_file.cpp
)

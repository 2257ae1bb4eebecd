pinnace_add_schema(tflite)

target_link_libraries(pinnace_objects PRIVATE pinnace_tflite_schema)
target_sources(pinnace_objects PRIVATE
  file.cpp
  import.cpp
  layer.cpp
  lower_detection.cpp
  lower_layout.cpp
  lower_math.cpp
  lower_network.cpp
  lower_slices.cpp
  sparse.cpp
  subgraph.cpp
  table.cpp
  tensors.cpp
)

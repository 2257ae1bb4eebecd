pinnace_add_schema(tflite --reflect-types)
if(NOT PINNACE_FORMAT_TFLITE)
  return()
endif()

pinnace_add_cold_objects(pinnace_tflite)
target_link_libraries(pinnace_tflite PRIVATE pinnace_tflite_schema)
target_sources(pinnace_tflite PRIVATE
  blockwise.cpp
  body.cpp
  calls.cpp
  custom.cpp
  file.cpp
  flex_options.cpp
  import.cpp
  initializer.cpp
  integer_list.cpp
  layer.cpp
  list_write.cpp
  lower_control.cpp
  lower_conversions.cpp
  lower_convolutions.cpp
  lower_detection.cpp
  lower_elementwise.cpp
  lower_generators.cpp
  lower_images.cpp
  lower_layout.cpp
  lower_logic.cpp
  lower_lookups.cpp
  lower_lstm.cpp
  lower_normalizations.cpp
  lower_products.cpp
  lower_reductions.cpp
  lower_resources.cpp
  lower_rnn.cpp
  lower_slices.cpp
  lower_strided_slice.cpp
  lowerings.cpp
  metadata.cpp
  moving.cpp
  newer_options.cpp
  recurrent.cpp
  sparse.cpp
  subgraph.cpp
  table.cpp
  tensors.cpp
  weights.cpp
  variables.cpp
  zip.cpp
)

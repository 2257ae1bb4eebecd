pinnace_add_schema(armnn)
target_link_libraries(pinnace_objects PRIVATE pinnace_armnn_schema)
if(NOT PINNACE_FORMAT_ARMNN)
  return()
endif()

target_sources(pinnace_objects PRIVATE
  read/file.cpp
  read/import.cpp
  read/layer.cpp
  read/lower_elementwise.cpp
  read/lower_images.cpp
  read/lower_lookups.cpp
  read/lower_movement.cpp
  read/lower_parts.cpp
  read/lower_products.cpp
  read/lower_recurrent.cpp
  read/lower_reductions.cpp
  read/lower_sources.cpp
  read/wiring.cpp
  write/export.cpp
  write/network.cpp
  write/terms.cpp
  write/write_elementwise.cpp
  write/write_images.cpp
  write/write_movement.cpp
  write/write_products.cpp
  write/write_recurrent.cpp
  write/write_reductions.cpp
)

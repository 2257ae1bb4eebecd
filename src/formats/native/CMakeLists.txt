# The reader counts each table's fields through --reflect-types, and tests forge files through
# --gen-object-api.
pinnace_add_schema(native --reflect-types --gen-object-api)
target_link_libraries(pinnace_objects PRIVATE pinnace_native_schema)
if(NOT PINNACE_FORMAT_PINNACE)
  return()
endif()

target_sources(pinnace_objects PRIVATE
  validation_cost.cpp
  container.cpp
  export.cpp
  import.cpp
  metadata_note.cpp
)

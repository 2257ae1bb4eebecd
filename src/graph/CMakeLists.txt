target_sources(pinnace_objects PRIVATE
  editor.cpp
  extract.cpp
  fields.cpp
  graph.cpp
  limit_checks.cpp
  operand.cpp
  pattern.cpp
  specialize.cpp
  tensor_metadata.cpp
  type_check.cpp
  validate.cpp
)

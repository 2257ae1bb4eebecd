target_sources(pinnace_objects PRIVATE
  fields.cpp
  graph.cpp
  operand.cpp
  specialize.cpp
  type_check.cpp
)

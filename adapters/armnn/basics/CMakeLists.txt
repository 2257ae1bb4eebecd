target_sources(pinnace_armnn PRIVATE
  conversions.cpp
  descriptors.cpp
  float_converter.cpp
  logging.cpp
  options.cpp
  permutations.cpp
  string_utils.cpp
  tensor.cpp
  tensor_handles.cpp
  tensor_utils.cpp
  types.cpp)

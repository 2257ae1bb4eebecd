target_sources(pinnace_armnn PRIVATE
  descriptor_codec.cpp
  layer_layouts.cpp
  lone_layer.cpp
  models.cpp
  read_network.cpp
  serializer.cpp
  storable.cpp
  write_network.cpp)

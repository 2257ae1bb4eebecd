target_sources(pinnace_armnn PRIVATE
  building.cpp
  constant.cpp
  constant_handles.cpp
  layer.cpp
  network.cpp
  visiting.cpp)

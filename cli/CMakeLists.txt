find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY NAMES libstb.a stb REQUIRED)

add_executable(pinnace_cli
  arguments.cpp
  backends.cpp
  bench.cpp
  convert.cpp
  elements.cpp
  exif.cpp
  files.cpp
  inputs.cpp
  inspect.cpp
  json.cpp
  labels.cpp
  load.cpp
  main.cpp
  npy.cpp
  photo.cpp
  photo_input.cpp
  predictions.cpp
  run.cpp
  text.cpp
)
set_target_properties(pinnace_cli PROPERTIES OUTPUT_NAME pinnace)
target_include_directories(pinnace_cli SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(pinnace_cli PRIVATE
  Pinnace::pinnace_static CLI11::CLI11 pinnace_fmt nlohmann_json::nlohmann_json ${STB_LIBRARY})

# These hold large template libraries that run once, so optimizing them only slows the build.
set_source_files_properties(arguments.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

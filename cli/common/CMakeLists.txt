# What the pinnace command shares with Arm NN's tools: files, photos, labels and accuracy.
add_library(pinnace_cli_common STATIC
  class_map.cpp
  data_set.cpp
  elements.cpp
  evaluation.cpp
  exif.cpp
  fallback.cpp
  files.cpp
  flat_arrays.cpp
  input_file.cpp
  input_shapes.cpp
  labels.cpp
  npy.cpp
  photo.cpp
  photo_input.cpp
  progress.cpp
  resample.cpp
  stb_image.c
  text.cpp
)
# Each program chooses the static library or the shared one, and names it after this.
target_include_directories(pinnace_cli_common PUBLIC . ${PROJECT_SOURCE_DIR}/include
  PRIVATE ${PROJECT_SOURCE_DIR}/src/writing)
target_link_libraries(pinnace_cli_common PUBLIC pinnace_fmt PRIVATE pinnace_stb Threads::Threads)
target_compile_options(pinnace_cli_common PRIVATE ${PINNACE_COUNT_LINES} ${PINNACE_GUIDE_FUZZER})

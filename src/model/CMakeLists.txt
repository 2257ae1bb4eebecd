target_sources(pinnace_objects PRIVATE
  builder.cpp
  file_marks.cpp
  input_shapes.cpp
  model.cpp
  model_file.cpp
)
pinnace_tell_options(model_file.cpp
  PINNACE_FORMAT_TFLITE PINNACE_FORMAT_ONNX PINNACE_FORMAT_ARMNN PINNACE_FORMAT_PINNACE)

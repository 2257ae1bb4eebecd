target_sources(pinnace_armnn PRIVATE
  bindings.cpp
  deserializer.cpp
  model_parser.cpp
  onnx_parser.cpp
  tflite_parser.cpp)

# The formats and backends that a build may leave out, for size. Only src/model/model_file.cpp and
# src/runtime/built_in_backends.cpp are told, so ccache shares every other object between builds.
option(PINNACE_FORMAT_TFLITE "Read .tflite files" ON)
option(PINNACE_FORMAT_ONNX "Read .onnx files" ON)
option(PINNACE_FORMAT_ARMNN "Read and write .armnn files" ON)
option(PINNACE_FORMAT_PINNACE "Read and write .pinnace files" ON)
option(PINNACE_BACKEND_OPENCL "Build the opencl backend" ON)
option(PINNACE_BACKEND_PLUGINS "Take backends from plugins" ON)

# Defines each option as 0 or 1, for one source file of the library.
function(pinnace_tell_options source)
  foreach(part ${ARGN})
    set_property(SOURCE ${source} TARGET_DIRECTORY pinnace_objects
      APPEND PROPERTY COMPILE_DEFINITIONS ${part}=$<BOOL:${${part}}>)
  endforeach()
endfunction()

function(pinnace_needs component)
  foreach(part ${ARGN})
    if(${component} AND NOT ${part})
      message(FATAL_ERROR "${component} needs ${part}. Turn the first off, or the second on.")
    endif()
  endforeach()
endfunction()

pinnace_needs(PINNACE_BUILD_DELEGATE PINNACE_FORMAT_TFLITE)
pinnace_needs(PINNACE_BUILD_ARMNN PINNACE_FORMAT_ARMNN PINNACE_BACKEND_PLUGINS)
pinnace_needs(PINNACE_BUILD_TESTS
  PINNACE_FORMAT_TFLITE PINNACE_FORMAT_ONNX PINNACE_FORMAT_ARMNN PINNACE_FORMAT_PINNACE
  PINNACE_BACKEND_OPENCL PINNACE_BACKEND_PLUGINS)

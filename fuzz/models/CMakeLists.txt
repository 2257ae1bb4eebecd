# The mutators need no checks, which would only slow them.
if(PINNACE_SANITIZE)
  add_compile_options(-fno-sanitize=all)
endif()

# The mutators read each schema in its binary form.
foreach(format tflite armnn native)
  set(source ${PROJECT_SOURCE_DIR}/src/formats/${format}/schema.fbs)
  add_custom_command(OUTPUT ${format}/schema.bfbs
    COMMAND ${PINNACE_FLATC} --binary --schema -o ${format} ${source}
    DEPENDS ${source} pinnace_flatc
    VERBATIM)
  list(APPEND binary_schemas ${format}/schema.bfbs)
endforeach()

add_library(pinnace_fuzz_models OBJECT EXCLUDE_FROM_ALL
  entry_points.cpp exercise.cpp flat_tree.cpp mutations.cpp ${binary_schemas})
target_compile_definitions(pinnace_fuzz_models PRIVATE
  PINNACE_BINARY_SCHEMAS="${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(pinnace_fuzz_models PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(pinnace_fuzz_models SYSTEM PRIVATE ${PINNACE_FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(pinnace_fuzz_models PRIVATE pinnace_fmt)

foreach(format tflite onnx armnn pinnace)
  pinnace_add_fuzzer(${format} ${format}.cpp)
  target_link_libraries(fuzz_${format} PRIVATE pinnace_fuzz_models)
endforeach()
target_link_libraries(fuzz_onnx PRIVATE pinnace_protozero)

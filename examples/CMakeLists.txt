add_library(example_support STATIC support/support.c)
target_include_directories(example_support PUBLIC support)
target_link_libraries(example_support PUBLIC m PRIVATE pinnace_stb)
target_compile_options(example_support PRIVATE -Og) # Optimizing stb in full would slow the build.

foreach(language c cpp)
  foreach(example classify detect)
    add_executable(${example}_${language} ${language}/${example}.${language})
    target_link_libraries(${example}_${language} PRIVATE Pinnace::pinnace example_support)
  endforeach()
  add_executable(custom_operator_${language} ${language}/custom_operator.${language})
  target_link_libraries(custom_operator_${language} PRIVATE Pinnace::pinnace m)
endforeach()

add_subdirectory(backend)
target_compile_options(sample_backend PRIVATE -Wno-unused-parameter)
set_target_properties(sample_backend PROPERTIES UNITY_BUILD OFF) # So that its .clang-tidy applies.

if(PINNACE_BUILD_ARMNN)
  add_library(Armnn::Armnn ALIAS pinnace_armnn)
  add_subdirectory(armnn_backends)
  target_compile_options(adder_backend PRIVATE -O0)
  target_compile_options(fuser_backend PRIVATE -O0)
  set_target_properties(adder_backend fuser_backend PROPERTIES UNITY_BUILD OFF) # As above.
endif()

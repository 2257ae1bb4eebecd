# The component "armnn", which has Arm NN's header paths and library names. It would replace an
# installed Arm NN's files, so it is installed only by name, and is in no package.
set(on_request COMPONENT armnn EXCLUDE_FROM_ALL)
install(TARGETS pinnace_armnn LIBRARY ${on_request} NAMELINK_SKIP)
install(DIRECTORY include/ TYPE INCLUDE ${on_request})

set(soname libpinnace-armnn.so.${PROJECT_VERSION_MAJOR})
set(libraries armnn armnnDeserializer armnnOnnxParser armnnSerializer armnnTfLiteParser armnnUtils)
foreach(library ${libraries})
  set(link ${CMAKE_CURRENT_BINARY_DIR}/lib${library}.so)
  file(CREATE_LINK ${soname} ${link} SYMBOLIC)
  install(FILES ${link} TYPE LIB ${on_request})
endforeach()

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE libdir_to_includedir)
configure_file(ArmnnConfig.cmake.in ArmnnConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ArmnnConfig.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/armnn ${on_request})

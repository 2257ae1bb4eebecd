# The Python tests here call Debian's Arm NN 20.08 through this program. `./dev test` installs it.
find_file(PINNACE_PEER_CPUREF Arm_CpuRef_backend.so
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/armnn22 NO_DEFAULT_PATH)
if(PINNACE_PEER_CPUREF)
  add_executable(armnn_file_peer peer.cpp)
  set_target_properties(armnn_file_peer PROPERTIES CXX_STANDARD 17)
  target_link_libraries(armnn_file_peer PRIVATE -larmnn -larmnnSerializer -larmnnTfLiteParser)
  target_compile_options(armnn_file_peer PRIVATE -fno-sanitize=all)
  target_link_options(armnn_file_peer PRIVATE -fno-sanitize=all)
endif()

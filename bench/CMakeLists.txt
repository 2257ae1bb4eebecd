add_executable(pinnace_peak peak.cpp ../cli/profile/peak.cpp)

# For arm_instructions.py, which emulates Arm on this machine.
if(NOT CMAKE_CROSSCOMPILING)
  add_library(pinnace_count_plugin MODULE count_plugin.cpp)
endif()

cmake_minimum_required(VERSION 3.25)
project(ArmnnBackends LANGUAGES CXX)

if(NOT TARGET Armnn::Armnn)
  find_package(Armnn REQUIRED)
endif()

add_library(adder_backend MODULE adder/backend.cpp)
set_target_properties(adder_backend PROPERTIES OUTPUT_NAME Example_Adder_backend CXX_STANDARD 14)

add_library(fuser_backend MODULE fuser/backend.cpp)
set_target_properties(fuser_backend PROPERTIES OUTPUT_NAME Example_Fuser_backend CXX_STANDARD 17)

foreach(backend adder_backend fuser_backend)
  target_link_libraries(${backend} PRIVATE Armnn::Armnn)
  set_target_properties(${backend} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endforeach()

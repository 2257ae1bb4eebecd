cmake_minimum_required(VERSION 3.25)
project(Pinnace VERSION 0.1.0 DESCRIPTION "A neural-network inference engine" LANGUAGES CXX)

option(PINNACE_BUILD_CLI "Build the pinnace command" ${PROJECT_IS_TOP_LEVEL})
option(PINNACE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PINNACE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers
  # A multiply and an add fuse only where the code says so, which keeps quantized results the
  # same on every processor.
  -ffp-contract=off)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(src)
if(PINNACE_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(PINNACE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PINNACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

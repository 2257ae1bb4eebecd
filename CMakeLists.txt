cmake_minimum_required(VERSION 3.25)
project(Pinnace VERSION 0.1.0 DESCRIPTION "A neural-network inference engine" LANGUAGES C CXX)

option(PINNACE_BUILD_CLI "Build the pinnace command" ${PROJECT_IS_TOP_LEVEL})
option(PINNACE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PINNACE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PINNACE_BUILD_PYTHON "Build the Python extension" OFF)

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
# fmt's headers alone: src/base/fmt.cpp compiles the rest. In a namespace of its own, our copy cannot
# clash with one in a program that links the static library.
add_library(pinnace_fmt INTERFACE)
target_include_directories(pinnace_fmt SYSTEM INTERFACE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(pinnace_fmt INTERFACE
  "FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace in_pinnace {" "FMT_END_NAMESPACE=}}"
  FMT_DEPRECATED_HEAVY_CORE) # From 12.2, <fmt/core.h> declares fmt::format only with this.
find_package(Threads REQUIRED)

add_subdirectory(src)
if(PINNACE_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(PINNACE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(PINNACE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PINNACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

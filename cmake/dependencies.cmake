# Finds each library that this build needs, or else fetches a pinned release. All but GoogleTest are
# used as headers alone, so nothing that we install refers to them.
include(FetchContent)

# Unpacks a release, without running its own build, and sets `source` to its folder.
# FETCHCONTENT_SOURCE_DIR_PINNACE_<NAME> names a copy to use instead.
function(pinnace_fetch name url sha256)
  message(STATUS "${name} is not installed, so Pinnace uses ${url}")
  FetchContent_Declare(pinnace_${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(pinnace_${name})
  FetchContent_GetProperties(pinnace_${name} SOURCE_DIR folder)
  set(source ${folder} PARENT_SCOPE)
endfunction()

function(pinnace_import_headers target folder)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${folder})
endfunction()

# Provides the target PACKAGE::PACKAGE: a parent project's, an installed one, or a fetched one.
function(pinnace_use package versions)
  cmake_parse_arguments(PARSE_ARGV 2 pinned "" "URL;SHA256;HEADERS" "")
  set(target ${package}::${package})
  if(NOT TARGET ${target})
    find_package(${package} ${versions} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    pinnace_fetch(${package} ${pinned_URL} ${pinned_SHA256})
    pinnace_import_headers(${target} ${source}/${pinned_HEADERS})
  endif()
endfunction()

find_package(Threads REQUIRED)

pinnace_use(hwy 1.0.3 HEADERS .
  URL https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
  SHA256 7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343)

# src/base/fmt.cpp names parts of fmt that a later release may change.
pinnace_use(fmt 9...<13 HEADERS include
  URL https://github.com/fmtlib/fmt/archive/11.2.0.tar.gz
  SHA256 bc23066d87ab3168f27cef3e97d545fa63314f5c79df5ea444d41d56f962c6af)

# fmt's headers alone: src/base/fmt.cpp compiles the rest. In a namespace of its own, our copy cannot
# clash with one in a program that links the static library.
add_library(pinnace_fmt INTERFACE)
target_include_directories(pinnace_fmt SYSTEM INTERFACE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(pinnace_fmt INTERFACE
  "FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace in_pinnace {" "FMT_END_NAMESPACE=}}"
  FMT_DEPRECATED_HEAVY_CORE) # From 12.2, <fmt/core.h> declares fmt::format only with this.

pinnace_use(nlohmann_json 3.11 HEADERS include
  URL https://github.com/nlohmann/json/archive/v3.11.3.tar.gz
  SHA256 0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)

# protozero has no CMake package.
find_path(PINNACE_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
if(PINNACE_PROTOZERO_INCLUDE_DIR)
  pinnace_import_headers(pinnace_protozero ${PINNACE_PROTOZERO_INCLUDE_DIR})
else()
  pinnace_fetch(protozero
    https://github.com/mapbox/protozero/archive/refs/tags/v1.8.1.tar.gz
    6c7a896f1dc08435e8cd4f3780ff688cd0bfce6890599b755f6f3cb36398dc25)
  pinnace_import_headers(pinnace_protozero ${source}/include)
endif()

if(PINNACE_BUILD_CLI)
  pinnace_use(CLI11 2.1 HEADERS include
    URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.1.tar.gz
    SHA256 73b7ec52261ce8fe980a29df6b4ceb66243bb0b779451dbd3d014cfec9fdbb58)
endif()

if(PINNACE_BUILD_CLI OR PINNACE_BUILD_EXAMPLES)
  # stb has neither a CMake package nor releases.
  find_path(PINNACE_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
  if(PINNACE_STB_INCLUDE_DIR)
    pinnace_import_headers(pinnace_stb ${PINNACE_STB_INCLUDE_DIR})
  else()
    pinnace_fetch(stb
      https://github.com/nothings/stb/archive/5c205738c191bcb0abc65c4febfa9bd25ff35234.tar.gz
      cfeab9f800961882d6d22ddf36e965523b33002f4f937de08321304c9ba72af3)
    pinnace_import_headers(pinnace_stb ${source})
  endif()
endif()

if(PINNACE_BUILD_TESTS AND NOT TARGET GTest::gmock_main)
  find_package(GTest 1.12 CONFIG QUIET)
  if(NOT TARGET GTest::gmock_main)
    pinnace_fetch(googletest
      https://github.com/google/googletest/archive/refs/tags/v1.16.0.tar.gz
      78c676fc63881529bf97bf9d45948d905a66833fbfa5318ea2cd7478cb98f399)
    block()
      set(INSTALL_GTEST OFF)
      set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
      set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
      add_subdirectory(${source} googletest EXCLUDE_FROM_ALL SYSTEM)
    endblock()
  endif()
endif()

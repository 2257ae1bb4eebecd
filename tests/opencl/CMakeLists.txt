find_package(OpenCL REQUIRED)

# The Python tests here load it in place of the OpenCL library.
add_library(opencl_spy MODULE spy.cpp)
target_include_directories(opencl_spy PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(opencl_spy PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_link_options(opencl_spy PRIVATE LINKER:--no-as-needed)
target_compile_definitions(opencl_spy PRIVATE CL_TARGET_OPENCL_VERSION=120)
if(PINNACE_SANITIZE)
  # The backend has its own names for OpenCL's opaque handles, so the functions' types differ.
  target_compile_options(opencl_spy PRIVATE -fno-sanitize=function)
endif()

# It is linked to the full library, and the Python tests here run it on that of the preset "small".
add_executable(small_client client.cpp)
target_link_libraries(small_client PRIVATE Pinnace::pinnace)
target_link_options(small_client PRIVATE LINKER:--enable-new-dtags) # So LD_LIBRARY_PATH comes first.

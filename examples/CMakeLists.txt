add_executable(dangling_callback dangling_callback.c)
# A compiler that knows malloc and free may optimise the bug away.
target_compile_options(dangling_callback PRIVATE -fno-builtin)

add_executable(free_list_pool free_list_pool.c)
target_link_libraries(free_list_pool PRIVATE oscar)

add_subdirectory(memcached)

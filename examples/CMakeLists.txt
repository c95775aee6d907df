add_executable(dangling_callback dangling_callback.c)
# A compiler that knows malloc and free may optimise the bug away.
target_compile_options(dangling_callback PRIVATE -fno-builtin)

add_executable(free_list_pool free_list_pool.c)
target_link_libraries(free_list_pool PRIVATE oscar)

# It needs only Oscar's header, and is left out where json-c is not installed.
find_library(JSON_C json-c)
if(JSON_C)
  add_executable(parse_in_block parse_in_block.c)
  target_include_directories(parse_in_block PRIVATE ${PROJECT_SOURCE_DIR}/oscar/include)
  target_link_libraries(parse_in_block PRIVATE ${JSON_C})
endif()

add_subdirectory(memcached)

find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(support)

# Each area is a ctest label. See README.md.
foreach(area heap survival signals fork stopping sandbox sweep batch pool cli glibc programs servers
             memcached)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${area}/CMakeLists.txt")
    add_subdirectory(${area})
  endif()
endforeach()

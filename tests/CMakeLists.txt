find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(support)

# Each area is a ctest label. See README.md.
file(GLOB areas RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM areas support)
foreach(area ${areas})
  add_subdirectory(${area})
endforeach()

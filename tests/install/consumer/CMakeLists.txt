# A user's project, which fetches Oscar from OSCAR_URL or else finds it installed.
cmake_minimum_required(VERSION 3.22)
project(Consumer C)

if(OSCAR_URL)
  include(FetchContent)
  FetchContent_Declare(Oscar GIT_REPOSITORY "${OSCAR_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Oscar)
else()
  find_package(Oscar 0.1 REQUIRED)
endif()

add_compile_definitions(_GNU_SOURCE)
add_link_options(LINKER:--as-needed)
add_executable(linked buggy.c)
target_link_libraries(linked PRIVATE Oscar::oscar)
set_target_properties(linked PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS linked)

enable_testing()
add_test(NAME doctor COMMAND Oscar::command doctor)

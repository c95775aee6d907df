add_library(test_command STATIC command.cpp)
target_compile_definitions(test_command PUBLIC BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_command PUBLIC test_process GTest::gmock GTest::gtest_main)

# One program, linked in the ways that matter to `oscar run`.
function(cli_program name)
  add_executable(cli_${name} hello.c)
  target_link_libraries(cli_${name} PRIVATE subject_flags ${ARGN})
  set_target_properties(cli_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(cli_tests cli_${name})
endfunction()

add_executable(cli_tests
  arguments_test.cpp environment_test.cpp installation_test.cpp libc_test.cpp options_test.cpp
  process_test.cpp refusal_test.cpp)
target_compile_definitions(cli_tests PRIVATE
  CMAKE="${CMAKE_COMMAND}" PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}" VERSION="${PROJECT_VERSION}"
  DEMO="$<TARGET_FILE:dangling_callback>")
target_link_libraries(cli_tests PRIVATE test_command oscar_options)

add_library(cli_allocator SHARED allocator.c)
add_library(cli_middle SHARED middle.c)
target_link_libraries(cli_middle PRIVATE -Wl,--no-as-needed cli_allocator)

cli_program(plain)
cli_program(no_pie -no-pie)
cli_program(static -static)
cli_program(static_pie -static-pie)
cli_program(other_loader -Wl,--dynamic-linker=/lib/ld-musl-x86_64.so.1)
cli_program(own_malloc)
target_sources(cli_own_malloc PRIVATE allocator.c)
cli_program(linked_allocator -Wl,--no-as-needed cli_allocator)
cli_program(indirect_allocator -Wl,--no-as-needed cli_middle)
cli_program(rpath_libc -Wl,--disable-new-dtags,-rpath,/lib/x86_64-linux-gnu)
cli_program(runpath_libc -Wl,--enable-new-dtags,-rpath,/lib/x86_64-linux-gnu)

gtest_discover_tests(cli_tests TEST_PREFIX cli. TEST_LIST cli_list NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/labels.cmake")

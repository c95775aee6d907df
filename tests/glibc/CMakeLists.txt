# glibc's own malloc tests that use nothing but the public interface.
set(malloc_tests
  mallocbug tst-calloc tst-free-errno tst-malloc tst-malloc-fork-deadlock tst-malloc-thread-exit
  tst-malloc-thread-fail tst-malloc-too-large tst-mallocalign1 tst-mallocfork tst-mallocfork2
  tst-mallocfork3 tst-memalign tst-obstack tst-posix_memalign tst-pvalloc tst-pvalloc-fortify
  tst-realloc tst-reallocarray tst-trim1 tst-valloc)

# Their source is downloaded, so they are built with the target `glibc`, and skipped without it.
get_target_property(source glibc_compile OSCAR_SOURCE_DIR)
set(programs "${CMAKE_CURRENT_BINARY_DIR}/malloc")
add_custom_command(OUTPUT "${programs}/built"
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build-malloc-tests.sh" "${source}" "${programs}" ${malloc_tests}
  COMMAND "${CMAKE_COMMAND}" -E touch "${programs}/built"
  DEPENDS glibc_compile build-malloc-tests.sh frame.c
  COMMENT "Building glibc's malloc tests"
  VERBATIM)
add_custom_target(glibc_malloc_tests DEPENDS "${programs}/built")
add_dependencies(glibc glibc_malloc_tests)

add_executable(glibc_old_program old_program.c)
target_link_libraries(glibc_old_program PRIVATE subject_flags)

list(JOIN malloc_tests "\",\"" names)
add_executable(glibc_tests library_test.cpp malloc_test.cpp)
target_compile_definitions(glibc_tests PRIVATE
  "MALLOC_TESTS=\"${names}\"" MALLOC_TESTS_DIR="${programs}"
  OLD_PROGRAM="$<TARGET_FILE:glibc_old_program>")
target_link_libraries(glibc_tests PRIVATE test_command)
gtest_discover_tests(glibc_tests TEST_PREFIX glibc. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS glibc)

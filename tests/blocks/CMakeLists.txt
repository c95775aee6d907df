set(entry_points ../heap/entry_points.c)
oscar_subject(blocks protection.c plain.c isolation.c guard.cpp ${entry_points})
oscar_subject(blocks_no_pie protection.c ${entry_points})
target_compile_options(subject_blocks_no_pie PRIVATE -fno-pie)
target_link_options(subject_blocks_no_pie PRIVATE -no-pie)

oscar_area(blocks)
find_library(JSON_C json-c REQUIRED)
target_sources(blocks_tests PRIVATE example_test.cpp)
target_link_libraries(blocks_tests PRIVATE GTest::gtest)
target_compile_definitions(blocks_tests PRIVATE OSCAR_COMMAND="${PROJECT_BINARY_DIR}/bin/oscar"
                           EXAMPLE="$<TARGET_FILE:parse_in_block>")

# Many CPUs have no protection keys, so the cases that need them also run on an emulated one.
set(keyed *isolated*/preload/blocks *isolated*/reach/libc/batch *isolated*/exception/libc/* *WithKeys)
list(JOIN keyed : keyed)
add_test(NAME blocks.emulated_keys
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/guest" 6.12 $<TARGET_FILE:blocks_tests> --gtest_filter=${keyed})
set_tests_properties(blocks.emulated_keys PROPERTIES
  LABELS blocks ENVIRONMENT "OSCAR_BUILD_DIR=${PROJECT_BINARY_DIR}"
  FAIL_REGULAR_EXPRESSION "=\\] 0 tests;has no protection keys")

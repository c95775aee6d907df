include(GoogleTest)

add_library(test_process STATIC process.cpp)
target_include_directories(test_process PUBLIC "${PROJECT_SOURCE_DIR}/tests")

add_library(test_harness STATIC harness.cpp)
target_link_libraries(test_harness PUBLIC test_process PRIVATE GTest::gtest)
target_include_directories(test_harness PUBLIC "${PROJECT_SOURCE_DIR}/oscar/include")
target_compile_definitions(test_harness PRIVATE
  OSCAR_COMMAND="${PROJECT_BINARY_DIR}/bin/oscar"
  OSCAR_LIBC="${PROJECT_BINARY_DIR}/lib/oscar/glibc/libc.so.6"
  SUBJECTS="${PROJECT_BINARY_DIR}/tests/subjects")

# Without builtins the compiler knows nothing of malloc and free, so it keeps every misuse.
add_library(subject_flags INTERFACE)
target_compile_options(subject_flags INTERFACE
  -fno-builtin -U_FORTIFY_SOURCE $<$<C_COMPILER_ID:GNU>:-Wno-use-after-free>)
target_include_directories(subject_flags INTERFACE
  "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/oscar/include")

add_library(subject STATIC subject.c memory.c tasks.c)
target_link_libraries(subject PUBLIC subject_flags Threads::Threads ${CMAKE_DL_LIBS})

add_library(subject_plugin MODULE plugin.c)
target_link_libraries(subject_plugin PRIVATE subject_flags)
target_compile_definitions(subject PUBLIC PLUGIN="$<TARGET_FILE:subject_plugin>")
add_dependencies(subject subject_plugin)

# Builds tests/subjects/NAME, as the target subject_NAME, from sources that define SCENARIOs.
function(oscar_subject name)
  add_executable(subject_${name} ${ARGN})
  target_link_libraries(subject_${name} PRIVATE subject)
  set_target_properties(subject_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/subjects")
endfunction()

# Registers the table in cases.cpp with ctest, under the label AREA.
function(oscar_area area)
  add_executable(${area}_tests cases.cpp)
  target_compile_options(${area}_tests PRIVATE -O0) # tables: only their compile time matters
  target_link_libraries(${area}_tests PRIVATE test_harness)
  gtest_discover_tests(${area}_tests TEST_PREFIX "${area}." TEST_LIST ${area}_list
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  # gtest_discover_tests can't give a test two labels.
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/labels.cmake.in" labels.cmake @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
    "${CMAKE_CURRENT_BINARY_DIR}/labels.cmake")
endfunction()

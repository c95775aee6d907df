include(../programs/pytest.cmake)

oscar_patched_memcached(stock_planted stock planted_bug.patch)
oscar_patched_memcached(wrapped_planted wrapped planted_bug.patch LINK_OSCAR)

add_library(failing_pool MODULE failing_pool.c)
target_include_directories(failing_pool PRIVATE ${PROJECT_SOURCE_DIR}/oscar/include)

add_test(NAME memcached.build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR}
  --target memcached_stock_planted memcached_wrapped_planted)
set_tests_properties(memcached.build PROPERTIES LABELS memcached FIXTURES_SETUP memcached)

# The wrapped build links to liboscar.so, so only malloc protection alone has routes.
oscar_add_pytest(memcached malloc_only test_planted_bug.py::test_silent_with_malloc_protection)
set(tests memcached.malloc_only.preload memcached.malloc_only.libc)

macro(add_memcached_test name)
  add_test(NAME memcached.${name}
    COMMAND ${OSCAR_TEST_PYTHON} -B -m pytest ${ARGN} --build=${PROJECT_BINARY_DIR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  list(APPEND tests memcached.${name})
endmacro()

add_memcached_test(suite.stock test_own_suite.py -k stock)
add_memcached_test(suite.wrapped test_own_suite.py -k wrapped)
add_memcached_test(planted_bug test_planted_bug.py -k "not malloc_protection")
add_memcached_test(wrap test_wrap.py)
add_memcached_test(five_million test_five_million.py)
set_tests_properties(${tests} PROPERTIES
  LABELS memcached FIXTURES_REQUIRED memcached SKIP_RETURN_CODE 77 TIMEOUT 600)

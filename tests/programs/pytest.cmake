include_guard(GLOBAL)

set(OSCAR_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that has Debian's pytest")

# Registers the pytest node ID `node` once for each route, or for the one that follows, as
# LABEL.NAME.ROUTE.
function(oscar_add_pytest label name node)
  set(routes preload libc)
  if(ARGN)
    set(routes ${ARGN})
  endif()
  foreach(route ${routes})
    add_test(
      NAME ${label}.${name}.${route}
      COMMAND ${OSCAR_TEST_PYTHON} -B -m pytest ${node} --build=${PROJECT_BINARY_DIR} --route=${route}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${label}.${name}.${route}
      PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endfunction()

# None of these targets is in `all`, because they download memcached.
set(trees "${CMAKE_CURRENT_BINARY_DIR}")

add_custom_command(OUTPUT stock/memcached
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build-stock.sh" "${trees}/stock"
  DEPENDS build-stock.sh
  COMMENT "Downloading and building memcached"
  VERBATIM)
add_custom_target(memcached_stock DEPENDS stock/memcached)

# Adds the target memcached_NAME, which patches a copy of the tree BASE into the tree NAME beside
# it and builds that. With LINK_OSCAR, the result links to liboscar.so.
function(oscar_patched_memcached name base patch)
  cmake_parse_arguments(PARSE_ARGV 3 arg LINK_OSCAR "" "")
  set(trees "${PROJECT_BINARY_DIR}/examples/memcached")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/build-patched.sh")
  set(flags "")
  if(arg_LINK_OSCAR)
    set(lib "'${PROJECT_BINARY_DIR}/lib'")
    set(flags "CPPFLAGS=-I'${PROJECT_SOURCE_DIR}/oscar/include'" "LDFLAGS=-L${lib} -Wl,-rpath,${lib}"
              memcached_LDADD=-loscar memcached_debug_LDADD=-loscar)
  endif()
  add_custom_command(OUTPUT "${trees}/${name}/memcached"
    COMMAND "${script}" "${trees}/${base}" "${trees}/${name}" "${CMAKE_CURRENT_SOURCE_DIR}/${patch}"
            ${flags}
    DEPENDS "${script}" ${patch} "${trees}/${base}/memcached"
    COMMENT "Building memcached with ${patch}"
    VERBATIM)
  add_custom_target(memcached_${name} DEPENDS "${trees}/${name}/memcached")
  add_dependencies(memcached_${name} memcached_${base} oscar)
endfunction()

oscar_patched_memcached(wrapped stock oscar.patch LINK_OSCAR)

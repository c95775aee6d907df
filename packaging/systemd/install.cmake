# Run by `cmake --install`, since the examples name the prefix, which is not known before then.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
set(preload "${prefix}/lib/liboscar.so")
set(search "")
if(prefix MATCHES " ")
  set(preload liboscar.so)
  set(search " \"LD_LIBRARY_PATH=${prefix}/lib/oscar/preload\"")
endif()

foreach(example oscar.conf oscar-metrics@.service)
  set(path "${prefix}/share/doc/oscar/examples/${example}")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${example}.in" "$ENV{DESTDIR}${path}" @ONLY
                 NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${path}")
endforeach()

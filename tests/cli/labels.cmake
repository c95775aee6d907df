# `quick` leaves out what needs the patched glibc.
foreach(test IN LISTS cli_list)
  if(test MATCHES "^cli\\.Libc\\.")
    set_tests_properties("${test}" PROPERTIES LABELS cli)
  else()
    set_tests_properties("${test}" PROPERTIES LABELS "cli;quick")
  endif()
endforeach()

include(../programs/pytest.cmake)

add_library(nginx_pool_bug MODULE nginx_pool_bug.c)
set_target_properties(nginx_pool_bug
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/servers)

foreach(server nginx openssh postgresql redis)
  oscar_add_pytest(servers ${server} test_${server}.py)
endforeach()
foreach(mpm prefork event)
  oscar_add_pytest(servers apache_${mpm} test_apache.py::test_${mpm})
endforeach()

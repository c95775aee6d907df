include(../programs/pytest.cmake)

foreach(library exit_stats nginx_pool_bug)
  add_library(${library} MODULE ${library}.c)
  set_target_properties(${library}
    PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/servers)
endforeach()
target_include_directories(exit_stats PRIVATE ${PROJECT_SOURCE_DIR}/oscar/include)

foreach(server nginx openssh postgresql redis)
  oscar_add_pytest(servers ${server} test_${server}.py)
endforeach()
foreach(mpm prefork event)
  oscar_add_pytest(servers apache_${mpm} test_apache.py::test_${mpm})
endforeach()

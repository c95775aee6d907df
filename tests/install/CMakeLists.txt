include(../programs/pytest.cmake)

oscar_add_pytest(install debian test_debian.py)
foreach(part prefix dependency)
  oscar_add_pytest(install ${part} test_${part}.py preload)
endforeach()

# Only so that the linters know its flags; the tests build it against each installation.
add_library(install_consumer OBJECT consumer/buggy.c)
target_link_libraries(install_consumer PRIVATE subject_flags)

include(../programs/pytest.cmake)

add_executable(status_worker worker.c)
target_link_libraries(status_worker PRIVATE subject_flags Threads::Threads)

foreach(version same other)
  add_executable(status_forged_${version} forged.c)
  target_link_libraries(status_forged_${version} PRIVATE oscar_options -pie)
  target_compile_options(status_forged_${version} PRIVATE -fPIE)
endforeach()
target_compile_definitions(status_forged_other PRIVATE OTHER_VERSION)

oscar_add_pytest(status figures test_figures.py preload)
oscar_add_pytest(status figures test_figures.py::test_counters_are_exact libc)
oscar_add_pytest(status access test_access.py)
oscar_add_pytest(status command test_command.py preload)

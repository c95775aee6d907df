include(pytest.cmake)

foreach(program bash git gxx jq lua multiprocessing perl python python_malloc sqlite)
  oscar_add_pytest(programs ${program} test_programs.py::test_${program})
endforeach()
oscar_add_pytest(programs make test_make.py)

include(../programs/pytest.cmake)

add_executable(gdb_heap heap.c)
add_library(gdb_plugin MODULE plugin.c)
foreach(target gdb_heap gdb_plugin)
  target_link_libraries(${target} PRIVATE subject_flags ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -g -O0)
endforeach()

oscar_add_pytest(gdb process test_process.py)
oscar_add_pytest(gdb cores test_cores.py)

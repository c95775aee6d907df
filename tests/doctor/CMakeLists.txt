include(../programs/pytest.cmake)

add_executable(doctor_without_guards without_guards.c)
target_link_libraries(doctor_without_guards PRIVATE seccomp)

oscar_add_pytest(doctor machine test_machine.py preload)
oscar_add_pytest(doctor patched_glibc test_patched_glibc.py libc)
oscar_add_pytest(doctor programs test_programs.py preload)
oscar_add_pytest(doctor collectors test_collectors.py preload)

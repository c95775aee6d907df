add_executable(static_host static_host.c copy.c)
target_link_libraries(static_host PRIVATE subject_flags)
target_link_options(static_host PRIVATE -static)

oscar_subject(fork_second_libc scenarios.c copy.c)
target_compile_definitions(subject_fork_second_libc PRIVATE
  STATIC_HOST="$<TARGET_FILE:static_host>")
add_dependencies(subject_fork_second_libc static_host)

oscar_area(fork_second_libc)
set_directory_properties(PROPERTIES LABELS fork)

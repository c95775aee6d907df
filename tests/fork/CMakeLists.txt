oscar_subject(fork ways.c isolation.c instant.c state.c failures.c)
oscar_area(fork)
add_subdirectory(second_libc)

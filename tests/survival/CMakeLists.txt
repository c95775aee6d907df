oscar_subject(survival limits.c fallback.c plugins.c threads.c)
oscar_area(survival)
add_subdirectory(address_space)

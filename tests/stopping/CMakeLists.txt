oscar_subject(stopping calls.c bystanders.c)
oscar_area(stopping)
add_subdirectory(threads)

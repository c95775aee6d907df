add_library(large_tls MODULE large_tls.c)

oscar_subject(stopping_threads stops.c handlers.c calls.c lifetimes.c)
target_compile_definitions(subject_stopping_threads PRIVATE LARGE_TLS="$<TARGET_FILE:large_tls>")
add_dependencies(subject_stopping_threads large_tls)

oscar_area(stopping_threads)
set_directory_properties(PROPERTIES LABELS stopping)

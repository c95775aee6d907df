find_library(SECCOMP seccomp REQUIRED)
oscar_subject(sandbox filters.c confined.c)
target_link_libraries(subject_sandbox PRIVATE ${SECCOMP})
oscar_area(sandbox)

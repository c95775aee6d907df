oscar_subject(sweep victim.c memory_roots.c thread_roots.c roots.c quarantine.c budget.c recycling.c races.c)
oscar_area(sweep)
add_subdirectory(retention)

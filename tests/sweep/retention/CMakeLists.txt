oscar_subject(sweep_retention queues.cpp shared_memory.c large_objects.c ../victim.c)
oscar_area(sweep_retention)
set_directory_properties(PROPERTIES LABELS sweep)

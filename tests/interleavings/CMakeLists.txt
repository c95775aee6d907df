oscar_subject(interleavings thread_exit.c unwinding.cpp neighbours.c address_limit.c)
oscar_area(interleavings)

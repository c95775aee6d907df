/* Sees each new thread before it runs any of the program's code, for the options that need to. */
#ifndef OSCAR_PRELOAD_THREAD_START_H
#define OSCAR_PRELOAD_THREAD_START_H

#include <stdbool.h>

/* False if the system allows no way to change libc's code. */
bool thread_start_hook(void);

#endif

/* Sees every exec that goes through libc, posix_spawn's too. It says so if the new program's
 * environment has lost Oscar or its options. */
#ifndef OSCAR_PRELOAD_EXEC_H
#define OSCAR_PRELOAD_EXEC_H

#include <stdbool.h>

void exec_start(void);

/* False if the system allows no way to change libc's code. */
bool exec_is_hooked(void);

#endif

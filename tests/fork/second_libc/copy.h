/* A process may load a second copy of libc, which hears nothing of the first one's forks. */
#ifndef OSCAR_TESTS_FORK_SECOND_LIBC_COPY_H
#define OSCAR_TESTS_FORK_SECOND_LIBC_COPY_H

#include <stdbool.h>

/* Whether a fork child gets its own copy of an object from this libc's heap. */
bool child_gets_a_copy(void *libc);

#endif

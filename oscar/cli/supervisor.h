/* Stays as the parent of a program, and of every process that it orphans. */
#ifndef OSCAR_CLI_SUPERVISOR_H
#define OSCAR_CLI_SUPERVISOR_H

#include <stdbool.h>

/* Forks. Returns false in the child, which has the signal state that this process was given. The
 * parent passes signals on until the child ends, waits up to `linger` seconds for the rest of the
 * tree, and returns true with the child's wait status. */
bool supervisor_fork(int linger, int *status);

/* Ends this process as the child ended. */
_Noreturn void supervisor_exit(int status);

#endif

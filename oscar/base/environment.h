/* Reads the arguments and the environment that the kernel put on the stack, since malloc may run
 * before libc has set `environ`. */
#ifndef OSCAR_BASE_ENVIRONMENT_H
#define OSCAR_BASE_ENVIRONMENT_H

/* The first argument, or "". */
const char *environment_program(void);

/* NULL in a setuid program. The program's own setenv and unsetenv may have changed it. */
char *const *environment_at_start(void);

/* The entry NAME=VALUE of `environment`, which may be NULL; or NULL. */
const char *environment_entry(char *const *environment, const char *name);

/* Only the value, or NULL. */
const char *environment_value(char *const *environment, const char *name);

#endif

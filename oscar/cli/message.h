/* Owns what the command says on stderr, and its exit statuses. Messages start with "oscar: " and
 * take one line, whatever the names in them contain. */
#ifndef OSCAR_CLI_MESSAGE_H
#define OSCAR_CLI_MESSAGE_H

#include <stdlib.h>

/* As in env(1), so that a caller can tell them from the program's own. */
enum { EXIT_OSCAR_FAILED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

#define FAIL_WITH(status, ...) (say(__VA_ARGS__), exit(status))
#define FAIL(...) FAIL_WITH(EXIT_OSCAR_FAILED, __VA_ARGS__)

/* Returns a new string, for the caller to free. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *formatted(const char *format, ...);

/* Replaces the string at `*string`, which may be NULL, with a longer one. */
void append(char **string, const char *separator, const char *more);

/* A new string, with control characters spelled as \xNN. */
char *escaped(const char *string);

/* These exit with the status, or successfully, unless stdout could not be written. */
_Noreturn void finish_with(int status);
_Noreturn void finish_output(void);

#endif

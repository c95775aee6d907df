/* Owns the checks of `oscar run --libc`. */
#ifndef OSCAR_CLI_LIBC_ROUTE_H
#define OSCAR_CLI_LIBC_ROUTE_H

#include <stdbool.h>

/* The revisions of libc6 that the patched glibc, which must exist, and a loader come from, as new
 * strings. NULL for a loader that is not Debian's. */
char *libc_route_built_revision(void);
char *libc_route_revision_of(const char *loader);

/* Ends the process unless the patched glibc is built, from the package revision that `loader` comes
 * from. The two share private structures, which any revision may change. */
void libc_route_check(const char *loader);

/* Whether the executable, in the current environment, would load a malloc other than the patched
 * glibc's: another allocator, or another libc. */
bool libc_route_has_rival(const char *executable);

#endif

/* Owns the checks of `oscar run --libc`. */
#ifndef OSCAR_CLI_LIBC_ROUTE_H
#define OSCAR_CLI_LIBC_ROUTE_H

#include <stdbool.h>

/* Ends the process unless the patched glibc is built, from the package revision that `loader` comes
 * from. The two share private structures, which any revision may change. */
void libc_route_check(const char *loader);

/* Whether the executable, in the current environment, would load a malloc other than the patched
 * glibc's: another allocator, or another libc. */
bool libc_route_has_rival(const char *executable);

#endif

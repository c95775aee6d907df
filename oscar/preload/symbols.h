/* Reads and changes the dynamic symbol tables of loaded objects. Unlike dlsym, looking up takes no
 * lock and allocates nothing, so a wrapper can find its target on first use, in a signal handler.
 */
#ifndef OSCAR_PRELOAD_SYMBOLS_H
#define OSCAR_PRELOAD_SYMBOLS_H

#include "base/common.h"

/* The definition that follows this library's, in the objects up to and including libc. */
void *symbol_next(const char *name);

/* libc's own definition, or NULL. */
void *symbol_in_libc(const char *name);

bool symbol_is_libcs(const void *function);

/* Whether `address` lies in the function that `object` exports as `name`. */
struct link_map;
bool symbol_holds(const struct link_map *object, const char *name, uintptr_t address);

/* Makes libc's symbols of these names resolve to this library's definitions, for lookups that skip
 * the global scope: RTLD_DEEPBIND plug-ins, and dlsym on libc's handle. */
void symbols_rebind(const char *const names[], size_t count);

#endif

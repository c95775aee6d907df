/* Owns the protection key of isolate=1. Every shadow of an isolated object carries it, and a thread
 * has it open exactly while it is in a safe block, exempt statements included. It is set once, at
 * start-up. */
#ifndef OSCAR_HEAP_ISOLATION_H
#define OSCAR_HEAP_ISOLATION_H

#include "base/arch.h"

/* 0 without isolation. */
SHARED_VARIABLE int isolation_key;

/* Takes a key, or returns why there is none. `keeps` says whether a library allocates at `site` for
 * its own later use, outside the block. */
const char *isolation_start(bool (*keeps)(uintptr_t site));

/* Whether a block's object from `site` is to be isolated. Call it outside any critical section. */
bool isolation_covers(uintptr_t site);

INLINE void isolation_set_open(bool open) {
  if (UNLIKELY(isolation_key)) arch_set_key_open(isolation_key, open);
}

/* Puts readable and writable pages behind the key. Returns 0 or -errno. */
MUST_USE long isolation_apply(uintptr_t start, size_t bytes);

#endif

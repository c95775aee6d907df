/* Owns the record of what the program has mapped and protected through libc. The sweep finds its
 * roots here when /proc is out of reach, and fork restores protections on shadows from it.
 *
 * Entries never overlap. The calls that change it take LOCK_LEDGER; read it with the world stopped.
 * Ranges are in whole pages. */
#ifndef OSCAR_MAP_LEDGER_H
#define OSCAR_MAP_LEDGER_H

#include "base/common.h"

struct mapping {
  uintptr_t start, end;
  uint8_t protection;
  bool shared;
  bool written; /* it is or was writable, so it may hold pointers */
  bool device;  /* reading it may have effects */
};

void ledger_add(struct mapping mapping);
void ledger_remove(uintptr_t start, uintptr_t end);
void ledger_protect(uintptr_t start, uintptr_t end, int protection);

/* Makes an mremap system call and records it, before another thread can map what it vacated. */
long ledger_remap(const long args[6]);

/* Steps to the next entry that overlaps [mapping->end, end), clipped to that range. */
bool ledger_next(struct mapping *mapping, uintptr_t end);

/* Whether an entry holds `address`. Takes the lock. */
bool ledger_covers(uintptr_t address);

/* Gives the range's entries their recorded protections, plus `extra`. */
MUST_USE bool ledger_apply(uintptr_t start, size_t bytes, int extra);

/* False for good once a change could not be recorded. */
bool ledger_is_complete(void);

#endif

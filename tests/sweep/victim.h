/* One freed object, whose address the test knows only in disguise. The one real pointer to it is
 * the one that a root plants, so the test can tell that this root is what holds it. */
#ifndef OSCAR_TESTS_SWEEP_VICTIM_H
#define OSCAR_TESTS_SWEEP_VICTIM_H

#include "support/subject.h"

/* The complement of the pointer to plant. */
extern volatile uintptr_t disguised;

/* The pointer to plant is `offset` bytes past the victim's start. */
void create_victim(size_t size, size_t offset);
void free_victim(void);
/* Stores the pointer, and leaves no copy in a register. */
void plant(void *volatile *cell);
/* Wipes the dead part of the stack and the scratch registers, where stale copies linger. */
void scrub(void);
/* Sweeps, and then looks for a new object at the victim's address. */
bool victim_is_reused(void);
/* The same without sweeping, among so many bytes of new objects. */
bool victim_is_among_new(size_t bytes);
/* Frees so many bytes of objects of the victim's size, none of which may be at its address. */
void churn_around_victim(size_t bytes);

/* A root holds the pointer for as long as `body` runs. */
struct root {
  const char *name;
  void (*hold)(void (*body)(void));
};

extern const struct root memory_roots[21];
extern const struct root thread_roots[15];

#endif

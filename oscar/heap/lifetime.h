/* Guesses which objects will outlive their neighbours, so that they can have views of their own.
 * The other views then die whole, and neither pin page tables nor need a guard for each gap.
 *
 * Objects of one size from one site tend to live equally long. Each view is looked at once, some
 * time after it was filled, and its survivors count against their kind. A wrong guess costs only
 * time, so the scores take no lock. The arena is locked. */
#ifndef OSCAR_HEAP_LIFETIME_H
#define OSCAR_HEAP_LIFETIME_H

#include "heap/arena.h"

enum { LIFETIME_KINDS = 4096 };

SHARED_VARIABLE _Atomic int8_t lifetime_scores[LIFETIME_KINDS];

INLINE _Atomic int8_t *lifetime_score(trace_id trace, size_t size) {
  return &lifetime_scores[((size_t)trace * 67 + (size + 7) / 8) % LIFETIME_KINDS];
}

INLINE bool lifetime_is_long(trace_id trace, size_t size) {
  return RELAXED_LOAD(*lifetime_score(trace, size)) > 0;
}

/* The view has been filled. */
void lifetime_watch(struct arena *arena, struct view *view);

/* The view is about to be destroyed. */
void lifetime_forget(struct arena *arena, struct view *view);

#endif

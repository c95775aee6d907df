/* Owns each thread's safe blocks: whether it is in one, and what follows from that for its fast
 * paths and its protection key. The state changes only inside a brief critical section. */
#ifndef OSCAR_HEAP_BLOCKS_H
#define OSCAR_HEAP_BLOCKS_H

#include "heap/cache.h"
#include "heap/grade.h"
#include "heap/isolation.h"

INLINE void blocks_close_fast_paths(void) {
  local.fast_outside = local.fast;
  local.plain_outside = local.plain;
  local.fast = local.plain = &cache_empty;
}

INLINE void blocks_open_fast_paths(void) {
  local.fast = local.fast_outside;
  local.plain = local.plain_outside;
}

INLINE void blocks_end_change(void) {
  isolation_set_open(local.block_depth);
  if (brief_leave()) self_catch_up();
}

/* Call the rest outside any critical section. */

INLINE void blocks_enter(void) {
  brief_enter();
  if (LIKELY(local.block_depth++ == local.block_floor)) blocks_close_fast_paths();
  blocks_end_change();
}

/* The thread must be in a block. */
INLINE void blocks_exit(void) {
  brief_enter();
  if (LIKELY(--local.block_depth == local.block_floor)) blocks_open_fast_paths();
  blocks_end_change();
}

/* A state is a floor and a depth. 0 is outside any block. */
INLINE uint64_t blocks_state(uint32_t floor) {
  return (uint64_t)floor << 32 | local.block_depth;
}

/* Sets the thread's state, and returns the old one. */
uint64_t blocks_swap(uint64_t state);

/* What an object gets if `site` asks for it now. */
INLINE enum grade blocks_grade(uintptr_t site) {
  if (LIKELY(!local_is_in_block())) return grade_of_mode();
  return isolation_covers(site) ? GRADE_ISOLATED : GRADE_BLOCK;
}

#endif

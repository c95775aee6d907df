/* Finds out, from what happens to objects, whether a safe block is in force. */
#ifndef OSCAR_TESTS_BLOCKS_PROBES_H
#define OSCAR_TESTS_BLOCKS_PROBES_H

#include <oscar/safe_block.h>

#include "support/memory.h"

/* Its bytes are all 'b'. */
static inline char *made_in_block(size_t size) {
  OSCAR_SAFE_BLOCK_ENTER();
  char *object = filled(size, 'b');
  OSCAR_SAFE_BLOCK_EXIT();
  return object;
}

/* Frees the object. */
static inline bool traps_at_once(void *object) {
  CHECK(object != NULL && readable(object));
  free(object);
  return !readable(object);
}

/* It can't tell in trap mode. In batch mode a free may happen to end a batch, but not three in a
 * row.
 */
static inline bool in_block(void) {
  int trapped = 0;
  while (trapped < 3 && traps_at_once(filled(48, 'p'))) trapped++;
  return trapped == 3;
}

#endif

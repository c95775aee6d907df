#include "preload/safe_block.h"

#include <oscar/safe_block.h>

#include "heap/blocks.h"
#include "preload/library_objects.h"
#include "preload/thread_start.h"
#include "report/report.h"
#include "threads/signals.h"

static bool enabled;

static NOINLINE oscar_safe_block_state rarer_step(int step, oscar_safe_block_state saved) {
  if (step == OSCAR_BLOCK_EXIT_) report_unbalanced_exit();
  if (step == OSCAR_BLOCK_EXEMPT_) return blocks_swap(blocks_state(local.block_depth));
  return step == OSCAR_BLOCK_RESTORE_ ? blocks_swap(saved) : blocks_state(local.block_floor);
}

/* The header's one way in. Programs have its steps compiled into them, so those keep their numbers.
 */
EXPORT oscar_safe_block_state oscar_safe_block(int step, oscar_safe_block_state saved) {
  if (UNLIKELY(!enabled)) return 0;
  if (step == OSCAR_BLOCK_ENTER_) {
    blocks_enter();
  } else if (LIKELY(step == OSCAR_BLOCK_EXIT_ && local_is_in_block())) {
    blocks_exit();
  } else {
    return rarer_step(step, saved);
  }
  return 0;
}

const char *safe_blocks_start(void) {
  if (oscar_options.mode == MODE_OFF) return NULL;
  enabled = true;
  signals_set_blocks(blocks_swap);
  if (!oscar_options.isolate) return NULL;
  const char *obstacle = isolation_start(library_keeps);
  if (obstacle || thread_start_hook()) return obstacle;
  return "isolate=1 can't hook the start of threads in this libc";
}

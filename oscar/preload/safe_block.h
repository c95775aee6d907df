/* The runtime's side of <oscar/safe_block.h>. */
#ifndef OSCAR_PRELOAD_SAFE_BLOCK_H
#define OSCAR_PRELOAD_SAFE_BLOCK_H

/* Blocks count from now on, unless mode=off. Returns why isolate=1 can't be met, or NULL. */
const char *safe_blocks_start(void);

#endif

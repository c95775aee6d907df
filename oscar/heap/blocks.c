#include "heap/blocks.h"

uint64_t blocks_swap(uint64_t state) {
  brief_enter();
  uint64_t old = blocks_state(local.block_floor);
  if (local_is_in_block()) blocks_open_fast_paths();
  local.block_depth = (uint32_t)state;
  local.block_floor = (uint32_t)(state >> 32);
  if (local_is_in_block()) blocks_close_fast_paths();
  blocks_end_change();
  return old;
}

#include "support/harness.h"

std::vector<Case> Cases() {
  return {
      {"review idle_detached_threads", kBlocks | kOff},
      {"review cancelled_in_a_handler", kBatch | kQuarantine | kBlocks},
      {"review shadow_is_freed", kTrap},
      {"review slab_is_broken_up", kBlocks},
      {"review stale_list_is_released 50", kQuarantine, {0, kAnyNotices}},
      {"review stale_list_is_released 1000", kQuarantine, {0, kAnyNotices}},
  };
}

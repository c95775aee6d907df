#include "support/harness.h"

std::vector<Case> Cases() {
  return {
      {"interleavings idle_detached_threads", kBlocks | kOff},
      {"interleavings cancelled_in_a_handler", kBatch | kQuarantine | kBlocks},
      {"interleavings shadow_is_freed", kTrap},
      {"interleavings slab_is_broken_up", kBlocks},
      {"interleavings stale_list_is_released 50", kQuarantine, {0, kAnyNotices}},
      {"interleavings stale_list_is_released 1000", kQuarantine, {0, kAnyNotices}},
  };
}

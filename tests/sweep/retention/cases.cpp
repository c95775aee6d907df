#include "support/harness.h"

std::vector<Case> Cases() {
  return {
      {"sweep_retention stale_pointer_into_queue", kQuarantine},
      {"sweep_retention stale_pointer_into_std_list", kQuarantine},
      {"sweep_retention cutting_spares_what_is_pointed_to", kQuarantine},
      {"sweep_retention parent_filled_shared_memory", kQuarantine},
      {"sweep_retention jailed_shared_memory_stays_untouched", kQuarantine},
      {"sweep_retention large_object_is_held_whole", kAllModes, {}, "shadow_range=64M"},
  };
}

#include "support/harness.h"

std::vector<Case> Cases() {
  const Ending survives = {0, kAnyNotices};
  return {
      {"survival_address_space limit_set_by_shell", kLikeGlibc, survives},
      {"survival_address_space realloc_needs_only_the_difference", kLikeGlibc, survives},
      {"survival_address_space fallback_does_not_keep_sweeping", kTrap, survives},
      {"survival_address_space lock_does_not_spread", kQuarantine | kControl},
  };
}

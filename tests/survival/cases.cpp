#include "support/harness.h"

std::vector<Case> Cases() {
  const Ending survives = {0, kAnyNotices};
  const Ending small_traps = UseAfterFree("read", 8, 48);
  const Ending large_traps = UseAfterFree("read", 8, 262144);
  std::vector<Case> cases = {
      {"survival limit_before as 512 survival half_the_space", kLikeGlibc | kSlow, survives},
      {"survival half_the_space_after_limit", kLikeGlibc | kSlow, survives},
      {"survival limit_before as 64 heap read 48 8", kTrap, small_traps},
      {"survival limit_before as 256 heap model 1 1 10000", kAllModes, survives},
      {"survival limit_before data 256 heap model 1 1 10000", kAllModes, survives},
      {"survival limit_after as 128", kLikeGlibc, survives},
      {"survival limit_after data 128", kLikeGlibc, survives},
      {"survival out_of_memory 200", kLikeGlibc | kSlow, survives},
      {"survival out_of_memory 100000", kLikeGlibc, survives},
      {"survival out_of_memory 1000000", kLikeGlibc, survives},
      {"survival limit_before stack -1 heap model 1 2 10000", kAllModes},
      {"survival limit_before stack -1 heap read 48 8", kTrap, small_traps},
      {"survival limit_before fsize 0 fork isolation fork plain", kLikeGlibc},
      {"survival limit_before fsize 0 heap read 48 8", kTrap, small_traps},
      {"survival limit_after fsize 0", kLikeGlibc},
      {"survival limit_after nofile 0", kLikeGlibc},
      {"survival no_descriptors", kAllModes, large_traps, kTinyBatch},
      {"survival mlockall", kTrap | kBatch, After(kAnyNotices, small_traps), kTinyBatch},
      {"survival mlockall", kQuarantine, survives},
      {"survival mmap_hints", kAllModes, {}, kTinyBatch},
      {"survival no_mappings 20", kLikeGlibc | kSlow, survives},
      {"survival no_mappings 20", kTrap | kSlow, survives, "backend=unmap"},
      {"survival falls_back", kTrap | kBatch, After(kOneNotice, OldUseAfterFree(48)),
       "shadow_range=64M recycle=0 " + kTinyBatch},
      {"survival stderr_reused", kTrap | kBatch, {}, "shadow_range=64M"},
      {"survival short_threads 1000 5", kAllModes | kSlow},
      {"survival short_threads 4 500", kAllModes | kSlow},
      {"survival short_threads 50 4", kAllModes},
      {"survival main_thread_exits_first", kAllModes},
  };
  for (const std::string binding : {"deepbind", "lazy_deepbind", "libc_handle"}) {
    cases.push_back({"survival " + binding + " 48", kTrap | kBatch, small_traps, kTinyBatch});
    cases.push_back({"survival " + binding + " 262144", kQuarantine, large_traps});
  }
  return cases;
}

#include "support/harness.h"

namespace {

using std::string;

// Puts addresses under pressure, so that trap and batch mode sweep too.
const string kSmallRange = "shadow_range=64M";
const string kRangeForThreads = "shadow_range=512M";

void AddRoot(std::vector<Case> &cases, const string &root) {
  cases.push_back({"sweep root " + root, kQuarantine});
  // Without /proc, nothing tells of a mapping that was made behind libc's back.
  if (root != "memory unseen_mapping") {
    cases.push_back({"sweep jailed_root " + root, kQuarantine});
  }
  // There a freed object can't be read, so nothing is reached through it.
  if (root != "memory freed_objects") {
    cases.push_back({"sweep root " + root, kTrap | kSlow, {}, kSmallRange});
  }
}

void AddRoots(std::vector<Case> &cases) {
  for (const string root : {"global",
                            "library_global",
                            "static_tls",
                            "dynamic_tls",
                            "stack",
                            "under_a_coroutine",
                            "small_object",
                            "middling_object",
                            "large_object",
                            "inaccessible_object",
                            "freed_objects",
                            "private_mapping",
                            "shared_mapping",
                            "read_only_mapping",
                            "inaccessible_mapping",
                            "private_file",
                            "shared_file",
                            "moved_mapping",
                            "unseen_mapping",
                            "system_v",
                            "brk"}) {
    AddRoot(cases, "memory " + root);
  }
  for (const string root :
       {"own_register", "scratch_register", "saved_register", "red_zone", "xmm_register",
        "ymm_register", "zmm_register", "register_asleep", "stack_asleep", "stack_running",
        "thread_tls", "signals_blocked", "stack_under_a_handler", "moving", "unjoined_result"}) {
    AddRoot(cases, "thread " + root);
  }
  // Interior, one past the end, and tagged in the low and in the high bits.
  for (const string pointer : {"720 333", "16 16", "64 64", "4096 4096", "100000 100000", "720 7",
                               "720 0xabcd000000000000", "262144 200000", "262144 262144"}) {
    cases.push_back({"sweep pointer memory global " + pointer, kQuarantine, {}, kSmallRange});
    cases.push_back({"sweep pointer memory global " + pointer, kTrap | kSlow, {}, kSmallRange});
  }
  for (const string root : {"memory small_object", "thread moving"}) {
    cases.push_back({"sweep root " + root, kBatch | kSlow, {}, kSmallRange});
    cases.push_back({"sweep jailed_root " + root, kTrap | kSlow, {}, kSmallRange});
    cases.push_back({"sweep long_churn " + root + " 3072", kQuarantine | kSlow});
    cases.push_back({"sweep large_heap " + root, kQuarantine | kSlow, {}, "sweep_threads=4"});
  }
}

void AddRaces(std::vector<Case> &cases) {
  for (const string rival : {"threads", "thread_exit", "fork", "dlopen", "munmap", "realloc"}) {
    cases.push_back({"sweep race " + rival + " 1 100", kQuarantine});
    cases.push_back({"sweep race " + rival + " 2 100", kTrap | kSlow, {}, kRangeForThreads});
  }
  cases.push_back({"sweep race_all 3 300", kQuarantine | kSlow});
  cases.push_back({"sweep race_all 4 100", kQuarantine | kSlow, {}, "sweep_threads=3"});
  cases.push_back({"sweep race_all 5 100", kTrap | kSlow, {}, kRangeForThreads});
}

}  // namespace

std::vector<Case> Cases() {
  const Ending found = {SIGABRT,
                        "oscar: use-after-free: write at {8}, 8 bytes into a freed object of "
                        "{size} bytes at {0} \\(found by a sweep\\)\n"};
  std::vector<Case> cases = {
      {"sweep unreached_cycle_holds_nothing", kQuarantine},
      {"sweep leaks_are_not_released", kQuarantine | kTrap, {}, kSmallRange},
      {"sweep unstoppable_thread", kQuarantine | kSlow, {0, kAnyNotices}},
      {"sweep contents_intact", kQuarantine},
      {"sweep freed_list_stays_whole", kQuarantine},
      {"sweep wiped_on_free", kQuarantine, {}, "zero=1"},
      {"sweep write_found_by_sweep 48", kQuarantine, found, "zero=1"},
      {"sweep write_found_by_sweep 50000", kQuarantine, found, "zero=1"},
      {"sweep write_found_by_sweep 48", kQuarantine},
      {"sweep sweeps_unasked", kQuarantine},
      {"sweep sweep_count 8 32", kQuarantine | kSlow},
      {"sweep sweep_count 2 6", kQuarantine | kSlow, {}, "sweep_percent=100"},
      {"sweep untouched_memory_stays_so", kQuarantine},
      {"sweep own_guards", kQuarantine},
      {"sweep quiet_program", kQuarantine, UseAfterFree("read", 8, 48), "trap_budget=10"},
      {"sweep busy_program", kQuarantine | kSlow, {}, "trap_budget=5"},
      {"sweep no_budget", kQuarantine},
      {"sweep survivors 3000000", kTrap | kBatch | kSlow, OldUseAfterFree(48)},
      {"sweep recycles 48", kTrap | kBatch, OldUseAfterFree(48), kSmallRange},
      {"sweep recycles 262144", kAllModes, OldUseAfterFree(262144), kSmallRange},
      {"sweep never_recycles 48", kTrap | kBatch, {0, kOneNotice}, kSmallRange + " recycle=0"},
      {"sweep never_recycles 48", kTrap | kBatch},
  };
  AddRoots(cases);
  AddRaces(cases);
  return cases;
}

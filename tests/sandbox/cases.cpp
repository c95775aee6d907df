#include "support/harness.h"

std::vector<Case> Cases() {
  using std::string;
  const Ending runs = {0, kAnyNotices};
  const Ending small_traps = After(kAnyNotices, UseAfterFree("read", 8, 48));
  const Ending large_traps = After(kAnyNotices, UseAfterFree("read", 8, 262144));
  std::vector<Case> cases = {
      {"sandbox keeps_running no_process_madvise", kBatch | kSlow},
      {"sandbox inherited no_process_madvise batch revoked_by_count 16384", kBatch,
       OldUseAfterFree(48)},
      {"sandbox inherited no_guards heap model 1 2 20000", kAllModes, runs},
  };
  for (const string box : {"docker", "systemd", "openssh", "no_guards", "guards_kill"}) {
    cases.push_back(
        {"sandbox keeps_running " + box, box == "openssh" ? kAllModes : kAllModes | kSlow, runs});
    cases.push_back(
        {"sandbox older_object_traps 48 " + box, kTrap | kBatch, small_traps, kTinyBatch});
    cases.push_back({"sandbox older_object_traps 262144 " + box, kTrap | kQuarantine, large_traps});
    if (box != "openssh") {  // it refuses new shared memory, threads and children
      cases.push_back(
          {"sandbox newer_object_traps 48 " + box, kTrap | kBatch, small_traps, kTinyBatch});
      cases.push_back({"sandbox threads_and_forks " + box, kAllModes, runs});
    }
  }
  for (const string box : {"docker", "systemd", "deny_write_execute", "mdwe", "no_guards"}) {
    const string inherited = "sandbox inherited " + box;
    cases.push_back({inherited + " heap read 48 8", kTrap, small_traps});
    cases.push_back({inherited + " fork isolation fork threads", kLikeGlibc, runs});
    cases.push_back({inherited + " fork isolation daemon plain", kTrap | kControl, runs});
    cases.push_back({inherited + " fork libc_internals fork", kTrap | kControl, runs});
    cases.push_back({inherited + " survival deepbind 48", kTrap, small_traps});
  }
  return cases;
}

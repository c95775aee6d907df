#include "support/harness.h"

namespace {

using std::string;

// In quarantine mode fork is the kernel's own, so the long lists leave most of it out.
constexpr unsigned kRebuilding = kTrap | kBatch;

void AddWay(std::vector<Case> &cases, const string &way) {
  const string isolation = "fork isolation " + way + " ";
  for (const char *setting : {"plain", "threads", "grandchildren"}) {
    cases.push_back({isolation + setting, kLikeGlibc});
  }
  cases.push_back({"fork signal_state " + way, kTrap | kControl});
  if (way == "daemon" || way == "forkpty") {
    cases.push_back({"fork libc_internals " + way, kLikeGlibc});
    return;
  }
  for (const char *setting : {"handler", "signal_stack", "coroutine_stack", "thread_stack",
                              "no_descriptors", "jail", "signals_blocked"}) {
    cases.push_back({isolation + setting, way == "fork" ? kLikeGlibc : kTrap | kControl});
  }
  const Ending child_reports = {0, UseAfterFree("read", 8, 48).err};
  cases.push_back({"fork freed_before " + way, kRebuilding, child_reports});
  cases.push_back({"fork freed_in_child " + way, kRebuilding, child_reports, kTinyBatch});
  cases.push_back({"fork instant " + way + " running", kTrap | kControl});
}

}  // namespace

std::vector<Case> Cases() {
  std::vector<Case> cases = {
      {"fork isolation fork threads", kRebuilding, {}, "backend=unmap"},
      {"fork isolation fork grandchildren", kRebuilding, {}, "backend=unmap"},
      {"fork isolation fork threads", kQuarantine, {}, "trap_budget=50"},
      {"fork unseen_fork", kAllModes, {0, "(oscar: .*\n)*"}},
      {"fork instant fork allocating", kLikeGlibc},
      {"fork instant fork napping", kLikeGlibc},
      {"fork instant fork handler", kLikeGlibc},
      {"fork libc_internals fork", kLikeGlibc},
      {"fork atfork_handlers", kLikeGlibc},
      {"fork concurrent_forks", kLikeGlibc},
      {"fork handler_interrupts_malloc", kLikeGlibc},
      {"fork own_mprotect 4096 16384", kLikeGlibc},
      {"fork own_mprotect 16 16384", kLikeGlibc},
      {"fork own_mprotect 16 1048576", kLikeGlibc},
      {"fork no_room_for_the_copy", kRebuilding, {0, kAnyNotices}},
      {"fork little_room_for_the_copy 8", kRebuilding, {0, kAnyNotices}},
      {"fork little_room_for_the_copy 40", kRebuilding, {0, kAnyNotices}},
      {"fork spawning_copies_nothing", kLikeGlibc, {0, kAnyNotices}},
      {"fork kernel_refuses", kLikeGlibc},
      {"fork child_killed_halfway", kLikeGlibc},
  };
  for (const char *way :
       {"fork", "_Fork", "daemon", "forkpty", "clone", "SYS_fork", "SYS_clone", "SYS_clone3"}) {
    AddWay(cases, way);
  }
  return cases;
}

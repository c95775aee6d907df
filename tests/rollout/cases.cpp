#include "support/harness.h"

namespace {

const std::string kContinue = "on_error=continue";
const std::string kAnyRead = "oscar: use-after-free: read at .*\n";
const std::string kAnyWrite = "oscar: use-after-free: write at .*\n";
const std::string kAnyAccess = "oscar: use-after-free: .*\n";
const std::string kDoubleFree = "oscar: double-free: {0} is a freed object of 48 bytes\n";

std::string Read(size_t offset, size_t size) {
  return UseAfterFree("read", offset, size).err;
}

Ending ReadAndWrite(size_t size) {
  return {0, Read(8, size) + UseAfterFree("write", 9, size).err};
}

std::vector<Case> Resuming() {
  const std::string batch = kContinue + " " + kTinyBatch;
  const std::string unmap = kContinue + " backend=unmap";
  const std::string tight = batch + " hold_bytes=1M";
  const unsigned both = kTrap | kBatch;
  return {
      {"rollout read_and_write 48", both, ReadAndWrite(48), batch},
      {"rollout read_and_write 10000", both, ReadAndWrite(10000), batch},
      {"rollout read_and_write 300000", kAllModes, ReadAndWrite(300000), batch},
      {"rollout read_and_write 48", kTrap, ReadAndWrite(48), unmap},
      {"rollout read_and_write 10000", kTrap, ReadAndWrite(10000), unmap},
      {"rollout read_and_write 48", kTrap, UseAfterFree("read", 8, 48),
       kContinue + " hold_bytes=0"},
      {"rollout page_aligned", both, {0, Read(8, 8192)}, kContinue},
      {"rollout moved_by_realloc 100", kTrap, {0, Read(8, 100)}, kContinue},
      {"rollout moved_by_realloc 100000", kTrap, {0, Read(8, 100000)}, kContinue},
      {"rollout writes_reach_no_neighbour", both, {0, UseAfterFree("write", 0, 48).err}, batch},
      {"rollout copy_between 48", kTrap, {0, kAnyAccess + Read(0, 48)}, kContinue},
      {"rollout copy_between 48", kTrap, {0, kAnyAccess + Read(0, 48)}, unmap},
      {"rollout copy_between 8000000", kTrap, {0, kAnyAccess + Read(0, 8000000)}, kContinue},
      {"rollout string_functions 200", kTrap, {0, kAnyWrite + kAnyAccess + kAnyRead}, kContinue},
      {"rollout string_functions 20000", kTrap, {0, kAnyWrite + kAnyAccess + kAnyRead}, kContinue},
      {"rollout bad_frees",
       both,
       {0, kDoubleFree + "oscar: invalid-free: .*\n" + Read(0, 48)},
       batch},
      {"rollout let_go 48 5000", both, After(Read(0, 48), UseAfterFree("read", 0, 48)), tight},
      {"rollout let_go 300000 4", kTrap, After(Read(0, 300000), UseAfterFree("read", 0, 300000)),
       tight},
      {"rollout bounded 48 10000", both, {}, tight},
      {"rollout bounded 5000 2000", kTrap, {}, tight},
      {"rollout bounded 100000 100", kTrap, {}, tight},
      {"rollout mappings_come_first", kTrap, {0, Read(0, 36864)}, kContinue + " hold_bytes=8G"},
      {"rollout swept 300000", kQuarantine, {}, kContinue},
      {"rollout swept 12000000", kQuarantine, {}, kContinue + " sweep_threads=2"},
      {"rollout threads", both, {0, kAnyWrite + Read(0, 48)}, batch},
      {"rollout threads", kTrap, {0, kAnyWrite + Read(0, 48)}, unmap},
      {"rollout read_during_free 48", kTrap, {0, kAnyRead}, kContinue},
      {"rollout read_during_free 100000", kTrap, {0, kAnyRead}, kContinue},
      {"rollout forked 48", both, {0, Read(0, 48) + kAnyWrite}, batch},
      {"rollout forked 48", kTrap, {0, Read(0, 48) + kAnyWrite}, unmap},
      {"rollout forked 300000", kTrap, {0, Read(0, 300000) + kAnyWrite}, kContinue},
      {"rollout stopped_while_stepping", kTrap, {0, Read(0, 48)}, kContinue},
      {"rollout reports_cross",
       kTrap,
       {0, Read(0, 48) + kDoubleFree + kDoubleFree + kDoubleFree},
       kContinue + " debug=1"},
      {"rollout interrupted", kTrap, {0, Read(0, 48)}, kContinue},
      {"rollout all_blocked", kTrap, {0, Read(0, 48)}, kContinue},
      {"rollout own_trap", kTrap, {SIGTRAP, Read(0, 48)}, kContinue},
      {"rollout own_fault 0", kTrap, {SIGSEGV, Read(0, 48)}, kContinue},
      {"rollout own_fault 20", kTrap, {SIGSEGV, Read(0, 48)}, kContinue},
  };
}

std::vector<Case> Limiting() {
  const std::string limit = "rss_limit=512M";
  const Ending traps = UseAfterFree("read", 0, 48);
  const Ending spills = {0,
                         "oscar: notice: no room for shadows within rss_limit; objects without one "
                         "go to the quarantine\n"};
  const unsigned slow = kTrap | kSlow;
  return {
      {"rollout unlimited", slow},
      {"rollout still_traps", slow | kBatch, traps, limit + " " + kTinyBatch},
      {"rollout still_traps", slow, traps, limit + " backend=unmap"},
      {"rollout small_limit", kTrap, {}, "rss_limit=32M"},
      {"rollout readers", slow, {}, limit},
      {"rollout sleepers", slow, {}, limit},
      {"rollout read_by_the_kernel", slow, {}, limit},
      {"rollout child_reads", slow, {}, limit},
      {"rollout whole_heap_is_read", slow, {}, "rss_limit=256M"},
      {"rollout without_proc", slow, {}, limit},
      {"rollout pooled", slow, traps, limit},
      {"rollout private_pages_stay", kTrap, {}, "rss_limit=32M"},
      {"rollout spills", kTrap | kBatch, spills, "rss_limit=32M"},
      {"rollout locked", kTrap, spills, "rss_limit=128M"},
      {"rollout strict_sandbox", kTrap, {}, limit},
      {"rollout unused_shadows", slow | kBatch},
      {"rollout real_figures", kAllModes},
      {"rollout lingering_counts", kTrap, {}, kContinue},
  };
}

std::string Refusal(const std::string &cause) {
  return "oscar: notice: no " + cause + " .*; allocations fail, as require=trap\n";
}

std::vector<Case> Requiring() {
  const std::string range = "require=trap shadow_range=64M";
  const std::string used_up = Refusal("addresses left");
  return {
      {"rollout range_used_up 48", kTrap, After(used_up, UseAfterFree("read", 0, 48)), range},
      {"rollout range_used_up 300000", kTrap | kBatch, After(used_up, OldUseAfterFree(300000)),
       range},
      {"rollout recovers", kTrap, {0, Refusal("address space")}, "require=trap"},
      {"rollout over_rss_limit", kTrap, {0, Refusal("room")}, "require=trap rss_limit=32M"},
      {"rollout cannot_revoke",
       kTrap | kSlow,
       {SIGABRT, "oscar: fatal: require=trap, but .*\n"},
       "require=trap backend=unmap"},
  };
}

Ending Drops(const std::string &path) {
  return {0, "oscar: notice: exec of '" + path + "' drops Oscar from the environment\n"};
}

std::vector<Case> Executing() {
  return {
      {"rollout exec_bare execve", kTrap | kQuarantine, Drops("/usr/bin/true")},
      {"rollout exec_bare execvp", kTrap, Drops("/usr/bin/true")},
      {"rollout exec_bare execveat", kTrap, Drops("true")},
      {"rollout exec_bare fexecve", kTrap, Drops("")},
      {"rollout exec_bare syscall", kTrap, Drops("/usr/bin/true")},
      {"rollout exec_bare posix_spawnp", kTrap, Drops("/usr/bin/true")},
      {"rollout exec_bare system", kTrap, Drops("/bin/sh")},
      {"rollout exec_keeping", kTrap},
      {"rollout exec_failing", kTrap | kControl},
  };
}

}  // namespace

std::vector<Case> Cases() {
  std::vector<Case> all;
  for (const std::vector<Case> &part : {Resuming(), Limiting(), Requiring(), Executing()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

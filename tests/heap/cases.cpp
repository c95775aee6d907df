#include <oscar/oscar.h>

#include "support/harness.h"

namespace {

using std::string;
using std::to_string;

constexpr size_t kLarge = 262144;
constexpr unsigned kShadowing = kTrap | kBatch;

void AddTraps(std::vector<Case> &cases) {
  const Ending moved = {
      SIGSEGV,
      "oscar: use-after-free: read at {0}, 0 bytes into a freed object of {size} bytes at {0}\n"};
  for (const size_t size : {1, 48, 4095, 4096, 4097, 32768, 32769, 262144, 50000000}) {
    const unsigned modes = size >= kLarge ? kAllModes : kShadowing;
    const string last = to_string(size) + " " + to_string(size - 1);
    cases.push_back({"heap read " + last, modes, UseAfterFree("read", size - 1, size), kTinyBatch});
    cases.push_back({"heap write " + to_string(size) + " 0", modes, UseAfterFree("write", 0, size),
                     kTinyBatch});
    cases.push_back(
        {"heap read " + last, kTrap, UseAfterFree("read", size - 1, size), "backend=unmap"});
  }
  for (const string scenario : {"freed_by_another_thread", "allocated_by_a_finished_thread",
                                "read_by_another_thread", "freed_under_a_reader"}) {
    cases.push_back({"heap " + scenario, kShadowing, UseAfterFree("read", 8, 48), kTinyBatch});
  }
  for (const string scenario : {"every_size", "every_slot", "every_alignment", "system_call"}) {
    cases.push_back({"heap " + scenario, kShadowing, {}, kTinyBatch});
    cases.push_back({"heap " + scenario, kTrap, {}, "backend=unmap"});
  }
  cases.insert(
      cases.end(),
      {
          {"heap read_empty", kTrap, UseAfterFree("read", 0, 0)},
          {"heap after_realloc 48", kShadowing, moved, kTinyBatch},
          {"heap after_realloc 20000", kShadowing, moved, kTinyBatch},
          {"heap after_realloc 262144", kAllModes, moved, kTinyBatch},
          {"heap resized_then_freed 48 40", kTrap, UseAfterFree("read", 8, 40)},
          {"heap resized_then_freed 900000 300000", kTrap | kQuarantine,
           UseAfterFree("read", 8, 300000)},
          {"heap after_reuses 1000000", kShadowing | kSlow, OldUseAfterFree(48)},
          {"heap among_live 5000000", kShadowing | kSlow, UseAfterFree("read", 8, 32), kTinyBatch},
          {"heap neighbours", kAllModes},
          {"heap arithmetic", kAllModes},
          {"heap scattered 200000", kShadowing | kSlow, {0, kAnyNotices}, "backend=unmap"},
      });
}

void AddEntryPoints(std::vector<Case> &cases) {
  for (const string allocator :
       {"malloc", "calloc", "realloc", "reallocarray", "memalign", "posix_memalign",
        "aligned_alloc", "valloc", "strdup", "__libc_malloc"}) {
    cases.push_back(
        {"heap entry_point " + allocator + " free 48", kTrap, UseAfterFree("write", 8, 48)});
    cases.push_back({"heap entry_point " + allocator + " free 262144", kTrap | kQuarantine,
                     UseAfterFree("write", 8, kLarge)});
  }
  cases.push_back({"heap entry_point pvalloc free 4096", kTrap, UseAfterFree("write", 8, 4096)});
  for (const string releaser :
       {"realloc", "reallocarray", "free_sized", "free_aligned_sized", "__libc_free", "cfree"}) {
    cases.push_back({"heap entry_point aligned_alloc " + releaser + " 48", kTrap,
                     UseAfterFree("write", 8, 48)});
  }
  for (const string subject : {"operators", "jemalloc"}) {
    for (const string start : {" use_after_delete ", " use_after_delete array_"}) {
      for (const char *form :
           {"plain", "sized", "nothrow", "aligned", "aligned_sized", "aligned_nothrow"}) {
        cases.push_back({subject + start + form, kTrap, UseAfterFree("read", 8, 128)});
      }
    }
  }
  for (const string scenario : {"dallocx", "sdallocx", "free_of_mallocx", "rallocx"}) {
    cases.push_back({"jemalloc " + scenario, kTrap, UseAfterFree("read", 8, 48)});
  }
  cases.push_back({"jemalloc extended_calls", kAllModes});
  cases.push_back({"jemalloc new_fails", kAllModes});
  cases.push_back({"operators new_fails", kLikeGlibc});
}

void AddBadFrees(std::vector<Case> &cases, unsigned modes, const string &size,
                 const string &reported) {
  const string object = " object of " + reported + " bytes";
  const Ending twice = {SIGABRT, "oscar: double-free: {0} is a freed" + object + "\n"};
  const string inside = "oscar: invalid-free: {8} is 8 bytes into a ";
  cases.insert(cases.end(), {
                                {"heap double_free " + size + " free", modes, twice},
                                {"heap double_free " + size + " realloc", modes, twice},
                                {"heap realloc_freed " + size, modes, twice},
                                {"heap double_free_across_threads " + size, modes, twice},
                                {"heap late_double_free " + size,
                                 modes | kSlow,
                                 {SIGABRT, "oscar: double-free: {0} is a freed(" + object +
                                               "| object whose history has been dropped)\n"}},
                                {"heap interior_free " + size + " 8",
                                 modes,
                                 {SIGABRT, inside + "live" + object + " at {0}\n"}},
                                {"heap interior_free_of_freed " + size + " 8",
                                 modes,
                                 {SIGABRT, inside + "freed" + object + " at {0}\n"}},
                            });
}

void AddReports(std::vector<Case> &cases) {
  for (const string size : {"41", "10000", "50000"}) {
    AddBadFrees(cases, kShadowing, size, size);
    AddBadFrees(cases, kQuarantine, size, "{size}");
  }
  AddBadFrees(cases, kAllModes, "300000", "300000");
  for (const string place : {"global", "stack", "mapping", "low", "kernel", "uncanonical"}) {
    cases.push_back({"heap foreign_free " + place,
                     kAllModes,
                     {SIGABRT, "oscar: invalid-free: {0} is not a heap object\n"}});
  }
#define FIELD(name) " " #name "=\\d+"
  const string counters =
      "oscar: stats: pid=\\d+ program=heap route=(preload|libc) mode=\\w+ "
      "backend=(guard|module|unmap) trapped=\\d+\\.\\d%" OSCAR_STATS(FIELD) "\n";
  cases.insert(cases.end(), {
                                {"heap interior_free 300000 8192",
                                 kAllModes,
                                 {SIGABRT,
                                  "oscar: invalid-free: {8192} is 8192 bytes into a live object of "
                                  "300000 bytes at {0}\n"}},
                                {"heap metadata_is_out_of_line", kAllModes},
                                {"heap to_log heap read 48 8",
                                 kTrap,
                                 {0, "signal 11, log: kept\n" + UseAfterFree("read", 8, 48).err}},
                                {"heap counters", kAllModes, {0, counters}, "stats=1"},
                            });
}

void AddCorrectPrograms(std::vector<Case> &cases) {
  for (const string scenario :
       {"zero_sizes", "too_large", "odd_alignments", "usable_sizes", "calloc_clears_reused_memory",
        "realloc_keeps_contents", "free_keeps_errno", "mallinfo2", "tuning_calls",
        "madvise_on_aligned_pages", "large_realloc_does_not_copy", "large_calloc_is_lazy"}) {
    cases.push_back({"heap " + scenario, kLikeGlibc});
  }
  for (const string size : {"1000", "20000", "100000"}) {
    cases.push_back({"heap empty_slabs_returned " + size, kAllModes | kSlow});
  }
  cases.insert(
      cases.end(),
      {
          {"heap model 1 1 20000", kAllModes},
          {"heap model 2 4 20000", kAllModes},
          {"heap model 3 1 150000", kAllModes | kSlow},
          {"heap model 4 6 150000", kAllModes | kSlow},
          {"heap model 5 3 60000", kAllModes | kSlow, {}, "backend=unmap"},
          {"heap model 6 3 60000", kAllModes | kSlow, {0, kAnyNotices}, "shadow_range=128M"},
          {"heap model 7 3 60000", kBatch | kSlow, {}, "batch_count=7"},
          {"heap model 8 3 60000", kQuarantine | kSlow, {}, "trap_budget=30 sweep_percent=1"},
      });
}

}  // namespace

std::vector<Case> Cases() {
  std::vector<Case> cases;
  AddTraps(cases);
  AddEntryPoints(cases);
  AddReports(cases);
  AddCorrectPrograms(cases);
  return cases;
}

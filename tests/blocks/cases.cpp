#include "support/harness.h"

namespace {

using std::string;

constexpr unsigned kEveryMode = kAllModes | kBlocks;
// Trap mode treats an object from outside a block like one from inside.
constexpr unsigned kContrasting = kBatch | kQuarantine | kBlocks;
const string kFewShadows = "shadow_range=64M recycle=0";

void AddProtection(std::vector<Case> &cases) {
  for (const size_t size : {48, 5000, 50000, 300000}) {
    const string bytes = std::to_string(size);
    cases.push_back({"blocks freed_outside " + bytes, kEveryMode, UseAfterFree("write", 8, size)});
  }
  for (const string scenario :
       {"every_entry_point", "kept_through_realloc", "gained_through_realloc", "nesting", "exempt",
        "per_thread", "through_fork", "handlers_are_outside", "jumps", "exception",
        "cancellation"}) {
    cases.push_back({"blocks " + scenario, kContrasting});
  }
  const Ending traps = UseAfterFree("read", 8, 48);
  const Ending unbalanced = {
      SIGABRT, "oscar: unbalanced-exit: OSCAR_SAFE_BLOCK_EXIT outside any safe block\n"};
  cases.insert(cases.end(),
               {
                   {"blocks freed_inside 48", kEveryMode, traps},
                   {"blocks freed_inside 48", kBlocks, traps, "backend=unmap"},
                   {"blocks freed_inside 48", kQuarantine, traps, "trap_budget=1"},
                   {"blocks_no_pie freed_inside 48", kBlocks, traps},
                   {"blocks_no_pie ignored", kOff | kControl},
                   {"blocks freed_by_another_thread", kContrasting, traps},
                   {"blocks guard", kBlocks, UseAfterFree("read", 0, 8)},
                   {"blocks copy_out", kContrasting | kOff | kControl},
                   {"blocks unbalanced", kEveryMode, unbalanced},
                   {"blocks unbalanced", kOff | kControl},
                   {"blocks ignored", kOff | kControl},
                   {"blocks ignored", kOff, {}, "isolate=1"},
                   {"blocks falls_back_to_the_quarantine", kBlocks, {0, kOneNotice}, kFewShadows},
                   {"blocks pointer_in_plain_object", kBlocks, {}, "shadow_range=64M"},
               });
}

void AddPlainHeap(std::vector<Case> &cases) {
  for (const string command :
       {"blocks blocks_get_other_addresses", "blocks counters", "blocks changing_sizes",
        "blocks handoff", "blocks short_threads", "blocks model 1 1 60000",
        "blocks model 2 20 120000",
        // What the other areas ask of any allocator.
        "heap zero_sizes", "heap too_large", "heap odd_alignments", "heap usable_sizes",
        "heap calloc_clears_reused_memory", "heap realloc_keeps_contents", "heap free_keeps_errno",
        "heap mallinfo2", "heap tuning_calls", "heap madvise_on_aligned_pages",
        "heap large_realloc_does_not_copy", "heap large_calloc_is_lazy",
        "heap empty_slabs_returned 1000", "heap metadata_is_out_of_line", "jemalloc extended_calls",
        "operators new_fails", "signals handler_allocates", "signals handler_jumps",
        "fork instant fork allocating", "fork concurrent_forks",
        "fork handler_interrupts_malloc"}) {
    cases.push_back({command, kBlocks});
  }
  cases.push_back({"blocks reuses_at_once", kBlocks | kOff});
  cases.push_back({"blocks model 3 4 60000", kOff});
  cases.push_back({"blocks needs_no_sweep", kOff, {}, "shadow_range=256M"});
  for (const string size : {"41", "50000", "300000"}) {
    const string object = " object of \\d+ bytes";
    cases.push_back({"heap double_free " + size + " free",
                     kBlocks,
                     {SIGABRT, "oscar: double-free: {0} is a freed" + object + "\n"}});
    cases.push_back(
        {"heap interior_free " + size + " 8",
         kBlocks,
         {SIGABRT, "oscar: invalid-free: {8} is 8 bytes into a live" + object + " at {0}\n"}});
  }
}

void AddIsolation(std::vector<Case> &cases) {
  const string isolated = "blocks isolated blocks ";
  cases.insert(cases.end(),
               {
                   {isolated + "read_outside",
                    kBlocks,
                    {SIGSEGV,
                     "oscar: isolated-access: read at {8}, 8 bytes into a live object of 48 bytes "
                     "at {0}, outside any safe block\n"}},
                   {isolated + "freed_and_isolated", kBlocks, UseAfterFree("write", 8, 48)},
                   {isolated + "reach", kBlocks | kBatch},
                   {isolated + "exception", kBlocks},
                   {isolated + "cancellation", kBlocks},
                   {isolated + "never_falls_back", kBlocks, {0, kOneNotice}, kFewShadows},
               });
}

}  // namespace

std::vector<Case> Cases() {
  std::vector<Case> cases;
  AddProtection(cases);
  AddPlainHeap(cases);
  AddIsolation(cases);
  return cases;
}

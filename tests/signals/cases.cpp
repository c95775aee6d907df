#include "support/harness.h"

std::vector<Case> Cases() {
  std::vector<Case> cases = {
      {"signals ignored_fault null", kLikeGlibc, {SIGSEGV, "ignored\n"}},
      {"signals one_shot_handler null", kLikeGlibc, {SIGSEGV, "handled\n"}},
      {"signals sent_segv", kLikeGlibc, {SIGSEGV, ""}},
      {"signals handler_repairs", kLikeGlibc},
      {"signals stack_overflow", kLikeGlibc},
      {"signals old_values", kLikeGlibc},
      {"signals invalid_signals", kLikeGlibc},
      {"signals changed_after_vfork", kLikeGlibc},
      {"signals own_signal_interrupts_sleep", kLikeGlibc},
      // glibc's own malloc makes no such promise, but many programs get away with these on it.
      {"signals handler_allocates", kAllModes},
      {"signals handler_exits", kAllModes},
      {"signals handler_jumps", kAllModes},
  };
  for (const std::string fault : {"null", "own_mapping", "own_heap_page"}) {
    cases.push_back({"signals default_action " + fault, kLikeGlibc, {SIGSEGV, ""}});
    cases.push_back({"signals own_handler " + fault, kLikeGlibc});
  }
  for (const std::string disposition : {"handler", "ignore", "default"}) {
    cases.push_back({"signals report_despite " + disposition, kTrap, UseAfterFree("read", 8, 48)});
  }
  for (const std::string flag : {"plain", "onstack", "resethand", "nodefer"}) {
    cases.push_back({"signals delivery " + flag, kLikeGlibc});
  }
  return cases;
}

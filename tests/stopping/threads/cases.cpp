#include "support/harness.h"

std::vector<Case> Cases() {
  std::vector<Case> cases = {
      {"stopping_threads handler_switches_context", kLikeGlibc},
      {"stopping_threads stack_overflows_in_malloc", kAllModes},
      {"stopping_threads join_frees_tls", kQuarantine | kSlow},
      {"stopping_threads raw_clone_child_is_stopped", kTrap | kControl},
      {"stopping_threads clone_shares_a_thread", kTrap | kControl},
  };
  const auto add = [&](const std::string &scenario, const std::string &rest = "") {
    cases.push_back({"stopping_threads " + scenario + " forks" + rest, kTrap | kControl});
    cases.push_back({"stopping_threads " + scenario + " sweeps" + rest, kQuarantine});
  };
  for (const char *call : {" flock", " fgetc"}) {
    add("signal_during_a_stop_ends", call);
    add("signal_between_stops_ends", call);
  }
  for (const char *scenario : {"inline_call_is_not_mistaken", "handler_avoids_signal_stack",
                               "freed_signal_stack", "cancelled_during_a_stop", "exec_chain 100"}) {
    add(scenario);
  }
  return cases;
}

#include "support/harness.h"

std::vector<Case> Cases() {
  std::vector<Case> cases = {{"stopping setgid", kLikeGlibc}};
  for (const std::string scenario : {"calls", "cancellation", "timer_threads"}) {
    cases.push_back({"stopping " + scenario + " forks", kTrap | kBatch | kControl});
    cases.push_back({"stopping " + scenario + " sweeps", kTrap | kQuarantine});
  }
  return cases;
}

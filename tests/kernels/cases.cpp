#include <cstdlib>

#include "support/harness.h"

namespace {

using std::string;

const Ending kTraps = UseAfterFree("read", 8, 48);
const Ending kSurvives = {0, kAnyNotices};

Ending Names(const string &backend) {
  return {0, "oscar: stats: .* backend=" + backend + " .*\n"};
}

std::vector<Case> OnTheHost() {
  return {{"heap scattered 4000000", kTrap | kSlow, kSurvives, "backend=unmap"}};
}

std::vector<Case> WithoutTheModule() {
  return {
      {"heap counters", kTrap, Names("unmap"), "stats=1"},
      {"heap read 48 8", kTrap, After("oscar: notice: backend=module, but .*\n", kTraps),
       "backend=module"},
      {"heap scattered 2000000", kTrap | kSlow, kSurvives},
      {"kernels cost 40000 20400", kTrap},
      {"kernels cost 40000 20400", kBatch, {}, "batch_count=10000"},
  };
}

std::vector<Case> WithTheModule() {
  std::vector<Case> cases = {
      {"heap counters", kTrap, Names("module"), "stats=1"},
      {"heap counters", kTrap, Names("module"), "stats=1 backend=module"},
      {"kernels no_descriptor", kTrap, Names("unmap"), "stats=1 backend=unmap"},
      {"kernels no_descriptor", kQuarantine},
      {"kernels every_other 1000000", kTrap | kSlow, kTraps},
      {"kernels every_other_in_child 140000", kBatch | kSlow},
      {"survival no_descriptors", kTrap, UseAfterFree("read", 8, 262144)},
      {"fork isolation SYS_clone no_descriptors", kTrap | kSlow},
      {"kernels continues", kTrap, {0, kTraps.err}, "on_error=continue"},
      {"kernels page_tables_dropped", kTrap, {}, "rss_limit=16M"},
      {"kernels device_lost", kTrap, kTraps},
      {"kernels signal_while_reopening", kTrap, {}, "stats=1"},
      {"kernels registered_buffers", kTrap},
      {"kernels registered_buffers", kTrap, {}, "backend=unmap"},
      {"kernels cost 40000 20100", kTrap},
      {"kernels cost 40000 1000", kBatch, {}, "batch_count=10000"},
      {"kernels pinned_views_recycled", kTrap | kSlow, kTraps},
      {"pool eviction 5000 100000", kTrap | kSlow},
      {"kernels revoked_under_a_fault 1000", kControl | kSlow},
      {"kernels stress 1 70", kControl | kSlow},
  };
  for (const string scenario :
       {"descriptor_closed", "descriptor_reused", "direct_io", "futexes", "debugger"}) {
    cases.push_back({"kernels " + scenario, kTrap});
  }
  for (const string scenario :
       {"bad_arguments", "only_own_shared_memory", "sealed_source", "revocations_last",
        "huge_pages", "charged_and_swapped", "bounded"}) {
    cases.push_back({"kernels " + scenario, kControl});
  }
  return cases;
}

}  // namespace

// in-guest.sh sets the variable.
std::vector<Case> Cases() {
  const char *guest = std::getenv("OSCAR_GUEST");
  if (guest == nullptr) {
    return OnTheHost();
  }
  return string(guest) == "module" ? WithTheModule() : WithoutTheModule();
}

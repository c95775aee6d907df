#include "support/harness.h"

namespace {

using std::string;

const string kUnmap = "backend=unmap";

Ending Abort(const string &report) {
  return {SIGABRT, "oscar: " + report + "\n"};
}

Ending InvalidShadow(size_t size, size_t offset, const string &why) {
  return Abort("invalid-shadow: " + std::to_string(size) + " bytes at {" + std::to_string(offset) +
               "} " + why);
}

void AddBadRanges(std::vector<Case> &cases, const string &call) {
  const auto add = [&](const string &place, size_t offset, size_t size, const string &why) {
    const string range = std::to_string(offset) + " " + std::to_string(size);
    cases.push_back(
        {"misuse " + call + " " + place + " " + range, kTrap, InvalidShadow(size, offset, why)});
  };
  const string outside = "are not within a pool";
  for (const char *place : {"heap", "global", "live", "unmapped"}) {
    add(place, 0, 48, outside);
  }
  add("pool", 4049, 48, outside);
  add("pool", 8, SIZE_MAX, outside);

  const string overlap = "overlap a live shadow of 64 bytes at {4064}";
  add("busy", 4017, 48, overlap);
  add("busy", 4127, 48, overlap);
  add("busy", 4100, 8, overlap);
  if (call == "shadow") {
    add("busy", 4064, 64, overlap);
    add("busy", 0, 100000, overlap);
  }
}

// Cases that are short enough to repeat for every way of getting Oscar.
std::vector<Case> Promises() {
  const Ending not_an_object = Abort("invalid-free: {0} is .*");
  return {
      {"mapping", kAllModes},
      {"range 4090 48", kAllModes},
      {"other_addresses", kAllModes},
      {"keeps_errno", kAllModes},
      {"region 100 3000", kAllModes},
      {"read 48 8", kAllModes, UseAfterFree("read", 8, 48)},
      {"write 10000 9999", kAllModes, UseAfterFree("write", 9999, 10000)},
      {"read_after_range", kAllModes, UseAfterFree("read", 0, 48)},
      {"read_after_unmap", kAllModes, OldUseAfterFree(48)},
      {"misuse shadow global 0 48", kAllModes, InvalidShadow(48, 0, "are not within a pool")},
      {"misuse shadow pool 0 0", kAllModes, InvalidShadow(0, 0, "are an empty range")},
      {"misuse shadow busy 4090 48", kAllModes,
       InvalidShadow(48, 4090, "overlap a live shadow of 64 bytes at {4064}")},
      {"misuse unshadow dead 0 0", kAllModes,
       Abort("double-free: {0} is a freed object of 48 bytes")},
      {"misuse unshadow heap 0 0", kAllModes, not_an_object},
      {"misuse pool_unmap heap 0 0", kAllModes, not_an_object},
      {"misuse free live 0 0", kAllModes, not_an_object},
      {"fork_isolation", kAllModes},
      {"fork_child_traps", kAllModes, {0, UseAfterFree("read", 8, 5000).err}},
      {"handoff", kAllModes},
      {"pmr_read pool", kAllModes, UseAfterFree("read", 8, 48)},
  };
}

std::vector<Case> Details() {
  const Ending not_an_object = Abort("invalid-free: {0} is .*");
  std::vector<Case> cases = {
      {"every_byte_of_a_page", kTrap},
      {"system_calls", kTrap},
      {"region 5000 4000", kTrap},
      {"region 100 3000", kTrap, {}, kUnmap},
      {"pools_are_roots", kAllModes},
      {"no_address_space", kAllModes, {0, kAnyNotices}},
      {"no_mappings", kTrap | kSlow, {0, kAnyNotices}, kUnmap},
      {"read 48 8", kAllModes, UseAfterFree("read", 8, 48), kUnmap},
      {"read 20000000 19999999", kTrap, UseAfterFree("read", 19999999, 20000000)},
      {"misuse unshadow live 8 0", kTrap,
       Abort("invalid-free: {8} is 8 bytes into a live object of 48 bytes at {0}")},
      {"misuse unshadow busy 4064 0", kTrap, Abort("invalid-free: {4064} is .*")},
      {"misuse unshadow global 0 0", kTrap, not_an_object},
      {"misuse pool_unmap busy 4096 0", kTrap, Abort("invalid-free: {4096} is .*")},
      {"misuse pool_unmap unmapped 0 0", kTrap, not_an_object},
      {"misuse pool_unmap live 0 0", kTrap, not_an_object},
      {"misuse free pool 0 0", kTrap, not_an_object},
      {"fork_isolation", kAllModes, {}, kUnmap},
      {"fork_with_threads", kAllModes},
      {"untouched_pages", kAllModes},
      {"model 1 1 20000", kAllModes},
      {"model 2 4 8000", kAllModes},
      {"model 3 2 8000", kTrap, {}, kUnmap},
      {"many_live 3000000 0", kTrap | kSlow},
      {"many_live 1000000 4", kTrap | kSlow},
      {"hot_slot 100000 1000000", kTrap | kSlow},
      {"hot_slot 1000 100000", kQuarantine | kSlow, {}, kUnmap},
      {"eviction 100000 1000000", kTrap | kSlow},
      {"pools_come_and_go", kTrap},
      {"pmr_threads synchronized", kAllModes},
      {"pmr_threads upstream", kTrap},
      {"pmr_upstream_model", kTrap},
      {"pmr_inner_without_pools", kTrap, InvalidShadow(48, 0, "are not within a pool")},
  };
  // One byte, a whole page, across a page, across 2 MiB, and longer than any view.
  for (const char *range :
       {"1 1", "4095 1", "4096 4096", "4095 2", "2097150 5000", "12345 3000000", "7 40000001"}) {
    cases.push_back({string("range ") + range, kTrap});
    cases.push_back({string("range ") + range, kTrap, {}, kUnmap});
  }
  AddBadRanges(cases, "shadow");
  AddBadRanges(cases, "unshadow_range");
  for (const string inner : {"pool", "synchronized", "monotonic", "upstream"}) {
    cases.push_back({"pmr_containers " + inner, kTrap});
    cases.push_back({"pmr_sizes " + inner, kTrap});
    if (inner != "pool") {
      cases.push_back({"pmr_read " + inner, kTrap, UseAfterFree("read", 8, 48)});
    }
    if (inner != "upstream") {
      cases.push_back({"pmr_read_after_release " + inner, kTrap, UseAfterFree("read", 8, 48)});
    }
  }
  return cases;
}

void Add(std::vector<Case> &cases, const string &subject, const std::vector<Case> &rows) {
  for (Case row : rows) {
    row.command.insert(0, subject + " ");
    cases.push_back(row);
  }
}

}  // namespace

std::vector<Case> Cases() {
  std::vector<Case> cases;
  Add(cases, "pool", Promises());
  Add(cases, "pool", Details());
  std::vector<Case> linked = Promises();
  for (Case &row : linked) {
    row.ending =
        After("oscar: notice: exec of '.*' drops Oscar from the environment\n", row.ending);
  }
  Add(cases, "pool without_route pool_linked", linked);
  // A linked program that is started through a route as well must end up with one Oscar.
  Add(cases, "pool_linked",
      {{"fork_isolation", kAllModes}, {"read 48 8", kAllModes, UseAfterFree("read", 8, 48)}});
  return cases;
}

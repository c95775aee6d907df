#include "compiler/objects.h"
#include "support/harness.h"

namespace {

std::string At(long offset) {
  return "{" + std::to_string(BIAS + offset) + "}";
}

Ending Report(const std::string &what, long size) {
  return {SIGABRT, "oscar: heap-buffer-overflow: " + what + " a live object of " +
                       std::to_string(size) + " bytes at " + At(0) + "\n"};
}

std::string Place(long offset, long size) {
  if (offset < 0) return std::to_string(-offset) + " bytes? before";
  if (offset < size) return std::to_string(offset) + " bytes? into";
  return std::to_string(offset - size) + " bytes? past the end of";
}

Ending Overflow(const std::string &access, long bytes, long offset, long size) {
  return Report(access + " of " + std::to_string(bytes) + " bytes? at " + At(offset) + ", " +
                    Place(offset, size),
                size);
}

// Where the compiler or the heap decides which bytes are named.
Ending SomeOverflow(const std::string &access, long size) {
  return Report(access + " of \\d+ bytes? at 0x\\w+, \\d+ bytes? [a-z ]+", size);
}

Case Index(const std::string &scenario, long size, long offset, const std::string &access,
           unsigned modes) {
  return {scenario + " " + std::to_string(size) + " " + std::to_string(offset) + " " + access,
          modes, Overflow(access, 1, offset, size)};
}

constexpr unsigned kBothHeaps = kTrap | kQuarantine;

// What depends on the compiler, for each way of running it.
std::vector<Case> CodeCases() {
  std::vector<Case> cases = {
      Index("index", 48, 48, "write", kAllModes),
      Index("index", 48, -1, "read", kAllModes),
      Index("index", 10, 10, "read", kQuarantine),
      Index("index", 48, -1, "write", kQuarantine),
      Index("index", 48, 100000, "read", kBothHeaps),
      Index("index", 48, -100000, "write", kBothHeaps),
      {"into_neighbour", kBothHeaps, SomeOverflow("write", 48)},
      {"string_in_neighbour", kQuarantine, SomeOverflow("read", 10)},
      {"field", kQuarantine, Overflow("write", 8, 16, 20)},
      {"merged_field", kQuarantine, Overflow("read", 4, 16, 16)},
      {"last_word 7", kQuarantine, Overflow("read", 4, 7, 10)},
      {"last_word 8", kQuarantine, Overflow("write", 4, 8, 10)},
      {"header", kBothHeaps, Overflow("write", 8, -8, 32)},
      {"upward", kQuarantine, Overflow("write", 4, 40, 40)},
      {"downward", kBothHeaps, Overflow("write", 4, -4, 40)},
      {"vectorised", kQuarantine, SomeOverflow("read", 4000)},
      {"masked", kQuarantine, Overflow("write", 4, 404, 400)},
      {"scattered", kQuarantine, Overflow("write", 4, 20000, 400)},
      {"chosen", kQuarantine, Overflow("write", 1, 20, 20)},
      {"atomic", kQuarantine, Overflow("write", 8, 16, 16)},
      {"called_by_exempt", kQuarantine, Overflow("write", 1, 48, 48)},
      {"escape 49 stored", kQuarantine, Report("pointer to " + At(49) + ", " + Place(49, 48), 48)},
      {"escape -1 passed", kTrap, Report("pointer to " + At(-1) + ", " + Place(-1, 48), 48)},
      {"escape 99 returned", kBatch, Report("pointer to " + At(99) + ", " + Place(99, 48), 48)},
      {"vector_index", kBothHeaps, SomeOverflow("write", 40)},
      {"array_underflow", kBothHeaps, Overflow("read", 8, -8000, 40)},
      {"bad_downcast", kQuarantine, Overflow("read", 8, 8, 8)},
  };
  for (const char *idiom :
       {"local_pointers", "short_structs", "optimised_loops", "growing_buffer", "moved_by_distance",
        "integers", "other_memory", "long_jump", "masked_word", "exempt", "library_stops_early",
        "containers", "classes"}) {
    cases.push_back({idiom, kBothHeaps});
  }
  return cases;
}

// What depends on the runtime.
std::vector<Case> HeapCases() {
  std::vector<Case> cases = {
      {"end_pointers", kAllModes},
      {"usable_size", kAllModes | kBlocks},
      {"threads", kAllModes | kBlocks | kSlow},
      Index("index", 10, 10, "write", kBlocks),
      {"threads", kQuarantine | kSlow, {}, "trap_budget=20"},
      {"after_free", kTrap, UseAfterFree("read", 8, 48)},
      {"page_edge 256 0", kTrap, Overflow("write", 1, 256, 256)},
      {"page_edge 4096 0", kBothHeaps, Overflow("write", 1, 4096, 4096)},
      {"page_edge 4096 -1", kBothHeaps, Overflow("write", 1, -1, 4096)},
      Index("index", 0, 0, "read", kBothHeaps),
      Index("pool", 48, 48, "write", kBothHeaps),
      Index("pool", 4032, -1, "read", kTrap),
      Index("pool", 300000, 300000, "read", kTrap),
  };
  for (const long size : {5000, 70000, 131000, 2 << 20}) {
    cases.push_back(Index("index", size, size, "write", kBothHeaps));
  }
  for (const char *how : {"calloc", "memalign", "valloc", "strdup", "growing", "shrinking"}) {
    cases.push_back({std::string("made_by ") + how, kBothHeaps, Overflow("write", 1, 40, 40)});
  }
  return cases;
}

std::vector<Case> LibraryCases() {
  std::vector<Case> cases;
  const auto add = [&](const char *access, long size, std::initializer_list<const char *> names) {
    for (const char *name : names) {
      cases.push_back({std::string("library ") + name, kQuarantine, SomeOverflow(access, size)});
    }
  };
  add("write", 9,
      {"memcpy_to", "memmove", "memset", "strcpy_to", "stpcpy", "strncpy", "strcat", "strncat",
       "sprintf", "snprintf", "vsprintf", "vsnprintf", "read"});
  add("read", 9,
      {"memcpy_from", "memcmp", "memchr", "strlen", "strnlen", "strdup", "strcpy_from", "strcmp",
       "strncmp", "strcasecmp", "strchr", "strstr", "strspn", "fwrite"});
  add("write", 36, {"wmemcpy", "wmemset", "wcscpy_to", "wcsncpy", "wcscat", "wcsncat", "swprintf"});
  add("read", 36, {"wcslen", "wcscpy_from", "wcscmp", "wcschr"});
  return cases;
}

}  // namespace

std::vector<Case> Cases() {
  std::vector<Case> cases;
  const auto add = [&](const std::string &subject, const std::vector<Case> &more) {
    for (Case row : more) {
      row.command.insert(0, subject + " ");
      cases.push_back(row);
    }
  };
  add("bounds_O0", CodeCases());
  add("bounds_O0", LibraryCases());
  add("bounds_O2", CodeCases());
  add("bounds_O2", LibraryCases());
  add("bounds_O2", HeapCases());
  return cases;
}

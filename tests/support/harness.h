// Turns a table of cases into GoogleTest tests, one for each route and mode.
#ifndef OSCAR_TESTS_SUPPORT_HARNESS_H
#define OSCAR_TESTS_SUPPORT_HARNESS_H

#include <csignal>
#include <string>
#include <vector>

enum Flags : unsigned {
  kTrap = 1,
  kBatch = 2,
  kQuarantine = 4,
  kAllModes = kTrap | kBatch | kQuarantine,
  kControl = 8,  // also without Oscar, which shows that the case expects what glibc does
  kLikeGlibc = kAllModes | kControl,
  kSlow = 16,    // left out of the label `quick`
  kBlocks = 32,  // the two modes with a plain heap, which kAllModes leaves out
  kOff = 64,
};

// How a subject must end. `err` is a regular expression for all of its stderr but the lines that
// follow the first of a report, in which {N} stands for the address N bytes past the one that the
// subject announced, and {size} for the size that it announced.
struct Ending {
  int signal = 0;  // 0: it exits with status 0
  std::string err;
};

struct Case {
  std::string command;  // SUBJECT SCENARIO [ARGUMENT...]
  unsigned flags;
  Ending ending = {};
  std::string options = {};  // KEY=VALUE words
};

// Each area defines this.
std::vector<Case> Cases();

inline const std::string kAnyNotices = "(oscar: notice: .*\n)*";
inline const std::string kOneNotice = "oscar: notice: .*\n";

// With this option, settle() in a subject closes a batch.
inline const std::string kTinyBatch = "batch_count=4";

inline Ending UseAfterFree(const std::string &access, size_t offset, size_t size) {
  const std::string bytes = std::to_string(offset);
  return {SIGSEGV, "oscar: use-after-free: " + access + " at {" + bytes + "}, " + bytes +
                       " bytes into a freed object of " + std::to_string(size) + " bytes at {0}\n"};
}

// For an object that was freed so long ago that Oscar may have forgotten its size.
inline Ending OldUseAfterFree(size_t size) {
  return {SIGSEGV, "oscar: use-after-free: read at {0}, (0 bytes into a freed object of " +
                       std::to_string(size) +
                       " bytes at {0}|in a freed object whose history has been dropped)\n"};
}

inline Ending After(const std::string &err, const Ending &ending) {
  return {ending.signal, err + ending.err};
}

#endif

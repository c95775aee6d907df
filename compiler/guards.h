// Owns the fast path of checks. A *guard* is one comparison with a reach (see bounds_abi.h) that
// stands for one or more checks. Where it fails, the runtime judges each of them.
#ifndef OSCAR_COMPILER_GUARDS_H
#define OSCAR_COMPILER_GUARDS_H

#include "checks.h"
#include "lookups.h"

namespace oscar {

struct Counts {
  size_t guards, lookups;
};

// Splits blocks, so the analyses are stale afterwards.
Counts InsertGuards(const std::vector<Check> &checks, const Analyses &analyses, Runtime &runtime,
                    const Switches &switches);

}  // namespace oscar

#endif

// Owns what must be checked in a function: its accesses, its calls of libc, and its derived
// pointers that escape.
#ifndef OSCAR_COMPILER_CHECKS_H
#define OSCAR_COMPILER_CHECKS_H

#include <vector>

#include "runtime.h"
#include "switches.h"

namespace oscar {

// Before `at` runs, `size` bytes at `pointer` must lie in the object of `base`.
struct Check {
  llvm::Instruction *at;
  llvm::Value *base;
  llvm::Value *pointer;
  llvm::Value *size;
  Access access;
};

// Returns them in reverse post-order. Calls to the runtime's checks of strings are put in at once.
// Every block must be reachable, and none is added.
std::vector<Check> FindChecks(llvm::Function &function, Runtime &runtime, const Switches &switches);

}  // namespace oscar

#endif

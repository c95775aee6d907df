// Owns where a function looks bounds up: as seldom as the estimated frequencies of its blocks
// allow.
//
// A result stays in use across calls. If realloc grows the object in place, guards fail and the
// runtime lets the accesses pass.
#ifndef OSCAR_COMPILER_LOOKUPS_H
#define OSCAR_COMPILER_LOOKUPS_H

#include <llvm/ADT/MapVector.h>

#include <vector>

#include "runtime.h"

namespace llvm {
class BlockFrequencyInfo;
class DominatorTree;
class LoopInfo;
}  // namespace llvm

namespace oscar {

struct Analyses {
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  const llvm::BlockFrequencyInfo &frequencies;
};

// What to look up: the reach from `shift` bytes past the base, or from the start of its object.
struct Window {
  static constexpr int64_t kFromStart = 1;  // no real shift is positive

  llvm::Value *base;
  int64_t shift;
};

struct Bounds {
  llvm::Value *reach;
  llvm::Value *start;  // null but for kFromStart
};

// Call these in their order.
class Lookups {
 public:
  Lookups(const Analyses &analyses, Runtime &runtime, bool share)
      : analyses_(analyses), runtime_(runtime), share_(share) {}

  // `far`: the user may need more reach than the table can hold.
  size_t Request(Window window, llvm::Instruction *user, bool far);

  // Puts in a placeholder for each lookup, and leaves the blocks whole.
  void Place();

  [[nodiscard]] Bounds Result(size_t request) const {
    return requests_[request].result;
  }

  // Replaces the placeholders, and returns how many there were.
  size_t Expand();

 private:
  using Key = std::pair<llvm::Value *, int64_t>;

  struct Need {
    llvm::Instruction *user;
    Bounds result;
  };

  struct Group {
    llvm::SmallVector<size_t> requests;
    bool far = false;
    llvm::PHINode *carried = nullptr;  // the reach, for a base that is a phi
  };

  struct Plan {
    llvm::SmallPtrSet<llvm::BasicBlock *, 8> blocks;  // the highest above each user is its place
    uint64_t cost = 0;
  };

  struct Edge {
    llvm::PHINode *reach;
    llvm::BasicBlock *from;
    size_t request;
  };

  [[nodiscard]] uint64_t Frequency(const llvm::BasicBlock *block) const;
  [[nodiscard]] llvm::BasicBlock *Home(llvm::Value *base) const;
  [[nodiscard]] Plan MakePlan(llvm::Value *base, const Group &group) const;
  void TryToCarry(Key key);
  void PlaceGroup(Key key, const Group &group);
  Bounds Placeholder(Key key, llvm::Instruction *before, bool far);

  const Analyses &analyses_;
  Runtime &runtime_;
  bool share_;
  std::vector<Need> requests_;
  llvm::MapVector<Key, Group> groups_;
  std::vector<Edge> edges_;
  std::vector<std::pair<llvm::Instruction *, bool>> placeholders_;
};

}  // namespace oscar

#endif

#include "guards.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace oscar {
namespace {

constexpr int64_t kConstantMax = 1 << 24;  // sums of smaller offsets and sizes can't overflow

// Offsets from a root. An object that holds two ranges also holds what lies between them.
struct Range {
  int64_t from = INT64_MAX, to = INT64_MIN;

  [[nodiscard]] bool Holds(Range other) const {
    return from <= other.from && other.to <= to;
  }
  void Add(Range other) {
    *this = {std::min(from, other.from), std::max(to, other.to)};
  }
};

struct Member {
  const Check *check;
  int64_t offset;
};

struct Guard {
  Instruction *at;
  Value *base;
  Value *root;       // the members' pointers without their constant offsets
  Value *size;       // of its only member, unless that is constant
  Range range = {};  // of all members
  // What it proves. The runtime lets some words be read, and some pointers escape, past the end.
  Range readable = {};
  Range inside = {};
  SmallVector<Member, 2> members = {};
  Window window = {};
  size_t request = 0;
};

const DataLayout &LayoutAt(const Instruction *instruction) {
  return instruction->getModule()->getDataLayout();
}

// ---- Choosing guards ----

// With only this check, which is not yet a member.
Guard GuardFor(const Check &check) {
  APInt offset(64, 0);
  Value *root = check.pointer;
  while (root != check.base && isa<GEPOperator, BitCastOperator>(root)) {
    APInt sum = offset;
    auto *step = dyn_cast<GEPOperator>(root);
    if (step && !step->accumulateConstantOffset(LayoutAt(check.at), sum)) break;
    if (sum.abs().uge(kConstantMax)) break;
    offset = sum;
    root = cast<User>(root)->getOperand(0);
  }
  auto *size = dyn_cast<ConstantInt>(check.size);
  const bool constant = size && size->getZExtValue() < kConstantMax;
  const int64_t from = offset.getSExtValue();
  return {check.at, check.base, root, constant ? nullptr : check.size,
          Range{from, from + (constant ? size->getSExtValue() : 0)}};
}

// What is known to be inside the object whenever the guard is reached.
Range Proven(const Guard &guard, bool reading, ArrayRef<size_t> earlier,
             const std::vector<Guard> &guards, const DominatorTree &dominators) {
  Range proven;
  for (const size_t index : earlier) {
    if (dominators.dominates(guards[index].at->getParent(), guard.at->getParent())) {
      proven.Add(reading ? guards[index].readable : guards[index].inside);
    }
  }
  if (guard.root != guard.base) return proven;
  if (proven.from <= proven.to) proven.Add({0, 0});
  if (auto *allocation = dyn_cast<CallBase>(guard.base);
      allocation && allocation->returnDoesNotAlias()) {
    const uint64_t size = std::max(allocation->getRetDereferenceableBytes(),
                                   allocation->getRetDereferenceableOrNullBytes());
    if (size) proven.Add({0, static_cast<int64_t>(size)});
  }
  return proven;
}

// Whether the program can't get from one instruction to the other and stop on the way.
bool RunTogether(const Instruction *first, const Instruction *second) {
  constexpr unsigned kScanMax = 200;
  return first->getParent() == second->getParent() &&
         isGuaranteedToTransferExecutionToSuccessor(first->getIterator(), second->getIterator(),
                                                    kScanMax);
}

std::vector<Guard> ChooseGuards(const std::vector<Check> &checks, const DominatorTree &dominators,
                                const Switches &switches) {
  std::vector<Guard> guards;
  DenseMap<Value *, SmallVector<size_t>> by_root;  // those of constant size
  for (const Check &check : checks) {
    Guard own = GuardFor(check);
    const Range range = own.range;
    SmallVector<size_t> &earlier = by_root[own.root];
    Guard *guard = nullptr;
    if (!own.size) {
      const bool reading = check.access == Access::kRead || check.access == Access::kWord;
      if (switches.drop_covered && Proven(own, reading, earlier, guards, dominators).Holds(range))
        continue;
      if (switches.merge_fields && !earlier.empty() &&
          RunTogether(guards[earlier.back()].at, check.at)) {
        guard = &guards[earlier.back()];
      } else {
        earlier.push_back(guards.size());
      }
    }
    if (!guard) guard = &guards.emplace_back(std::move(own));
    guard->range.Add(range);
    if (check.access != Access::kEscape) {
      guard->readable.Add(range);
      guard->inside.Add(check.access == Access::kWord ? Range{range.from, range.from + 1} : range);
    }
    guard->members.push_back({&check, range.from});
  }
  return guards;
}

// ---- Choosing windows ----

// Whether the pointer seems to move down as its loop goes on.
bool Descends(Value *pointer, const DataLayout &layout) {
  using namespace PatternMatch;
  pointer = pointer->stripPointerCasts();
  if (auto *step = dyn_cast<GEPOperator>(pointer)) {
    Value *index = step->getOperand(step->getNumOperands() - 1);
    return match(index, m_CombineOr(m_Neg(m_Value()), m_Not(m_Value()))) ||
           match(index, m_Mul(m_Value(), m_Negative())) ||
           Descends(step->getPointerOperand(), layout);
  }
  auto *phi = dyn_cast<PHINode>(pointer);
  return phi && any_of(phi->incoming_values(), [&](Value *next) {
           int64_t offset = 0;
           return GetPointerBaseWithConstantOffset(next, offset, layout) == phi && offset < 0;
         });
}

// A lookup sees only forwards, so accesses before a base need one from further down.
void ChooseWindows(std::vector<Guard> &guards, const LoopInfo &loops) {
  const auto is_behind = [](const Guard &guard) {
    return guard.root == guard.base && !guard.size && guard.range.from < 0;
  };
  DenseMap<Value *, int64_t> lowest;
  for (const Guard &guard : make_filter_range(guards, is_behind)) {
    lowest[guard.base] = std::min(lowest[guard.base], guard.range.from);
  }
  for (Guard &guard : guards) {
    const Loop *loop = loops.getLoopFor(guard.at->getParent());
    guard.window = {guard.base, is_behind(guard) ? lowest[guard.base] : 0};
    if (loop && loop->isLoopInvariant(guard.base) && !loop->isLoopInvariant(guard.root) &&
        Descends(guard.root, LayoutAt(guard.at))) {
      guard.window.shift = Window::kFromStart;
    }
  }
}

// ---- Emitting ----

Value *Plus(IRBuilder<> &builder, Value *value, int64_t more) {
  return more ? builder.CreateAdd(value, builder.getInt64(more)) : value;
}

Value *Address(IRBuilder<> &builder, Value *pointer) {
  return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
}

// Of the root from the window's origin. Indices tell more about its sign than addresses do.
Value *RootOffset(IRBuilder<> &builder, const Guard &guard, const Bounds &bounds) {
  if (bounds.start) return builder.CreateSub(Address(builder, guard.root), bounds.start);
  if (guard.root == guard.base) return builder.getInt64(-guard.window.shift);
  auto *step = dyn_cast<GEPOperator>(guard.root);
  if (step && step->getPointerOperand()->stripPointerCasts() == guard.base) {
    return EmitGEPOffset(&builder, LayoutAt(guard.at), step, /*NoAssumptions=*/true);
  }
  return builder.CreateSub(Address(builder, guard.root), Address(builder, guard.base));
}

// A reach is below 2^63, and may be negative. An offset that makes a sum wrap is no address at all.
Value *Fails(const Guard &guard, const Bounds &bounds, const Loop *loop) {
  IRBuilder<> builder(guard.at);
  const auto or_negative = [&](Value *fails, Value *value) {
    if (isKnownNonNegative(value, LayoutAt(guard.at))) return fails;
    return builder.CreateOr(fails, builder.CreateICmpSLT(value, builder.getInt64(0)));
  };
  Value *root = RootOffset(builder, guard, bounds);
  Value *from = Plus(builder, root, guard.range.from);
  if (guard.size) {
    Value *fails = builder.CreateICmpSGE(guard.size, builder.CreateSub(bounds.reach, from));
    return or_negative(or_negative(fails, from), guard.size);
  }
  BasicBlock *entrance = loop && loop->isInnermost() ? loop->getLoopPredecessor() : nullptr;
  if (entrance && loop->isLoopInvariant(bounds.reach) && !isa<Constant>(root)) {
    IRBuilder<> outside(entrance->getTerminator());
    Value *limit = outside.CreateBinaryIntrinsic(
        Intrinsic::smax, Plus(outside, bounds.reach, guard.range.from - guard.range.to),
        outside.getInt64(0));
    return builder.CreateICmpUGE(from, limit);
  }
  // A window below the base counts only if its object goes on as far as the base.
  const int64_t to =
      guard.root == guard.base ? std::max<int64_t>(guard.range.to, 0) : guard.range.to;
  return or_negative(builder.CreateICmpSGE(Plus(builder, root, to), bounds.reach), from);
}

void AskRuntime(const Guard &guard, Value *fails, Runtime &runtime) {
  IRBuilder<> builder(SplitBlockAndInsertIfThen(fails, guard.at, false, runtime.Rarely()));
  Value *base = Address(builder, guard.base);
  Value *root = Address(builder, guard.root);
  for (const auto &[check, offset] : guard.members) {
    builder.SetCurrentDebugLocation(check->at->getDebugLoc());
    runtime.Check(builder, check->access, base, Plus(builder, root, offset), check->size);
  }
}

}  // namespace

Counts InsertGuards(const std::vector<Check> &checks, const Analyses &analyses, Runtime &runtime,
                    const Switches &switches) {
  std::vector<Guard> guards = ChooseGuards(checks, analyses.dominators, switches);
  ChooseWindows(guards, analyses.loops);

  Lookups lookups(analyses, runtime, switches.share_lookups);
  for (Guard &guard : guards) {
    const bool far =
        guard.size || guard.root != guard.base || guard.range.to > BOUNDS_ENTRY_MAX / 2;
    guard.request = lookups.Request(guard.window, guard.at, far);
  }
  lookups.Place();

  std::vector<Value *> failures;
  for (const Guard &guard : guards) {
    const Bounds bounds = lookups.Result(guard.request);
    const Loop *loop = analyses.loops.getLoopFor(guard.at->getParent());
    failures.push_back(Fails(guard, bounds, loop));
  }
  for (size_t i = 0; i < guards.size(); i++) AskRuntime(guards[i], failures[i], runtime);
  return {guards.size(), lookups.Expand()};
}

}  // namespace oscar

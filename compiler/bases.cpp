#include "bases.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace oscar {
namespace {

// The pointer that `value` is computed from in one step, or null.
Value *Operand(Value *value) {
  if (auto *lane = dyn_cast<ExtractElementInst>(value)) {
    auto *step = dyn_cast<GEPOperator>(lane->getVectorOperand()->stripPointerCasts());
    Value *from = step ? step->getPointerOperand() : nullptr;
    return from && from->getType()->isVectorTy() ? getSplatValue(from) : from;
  }
  if (auto *call = dyn_cast<IntrinsicInst>(value)) {
    const bool keeps = isIntrinsicReturningPointerAliasingArgumentWithoutCapturing(call, false);
    return keeps || call->getIntrinsicID() == Intrinsic::ptr_annotation ? call->getArgOperand(0)
                                                                        : nullptr;
  }
  const bool steps =
      isa<GEPOperator>(value) || isa<BitCastOperator>(value) || isa<FreezeInst>(value);
  return steps ? cast<User>(value)->getOperand(0) : nullptr;
}

iterator_range<Use *> Choices(Instruction *merge) {
  return drop_begin(merge->operands(), isa<SelectInst>(merge) ? 1 : 0);
}

// As in the expansions of errno, isalpha and toupper.
bool IsLibcVariable(const Value *pointer) {
  const auto *call = dyn_cast<CallBase>(pointer);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee &&
         (callee->getName() == "__errno_location" ||
          (callee->getName().startswith("__ctype_") && callee->getName().endswith("_loc")));
}

}  // namespace

Bases::Bases(Function &function) {
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (local && local->getAllocatedType()->isPointerTy() && isAllocaPromotable(local)) {
      locals_.insert(local);
    }
  }
  FindDerived(function);
  FindSingleBases();

  SmallVector<StoreInst *> stores;
  for (Instruction &instruction : instructions(function)) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (store && twins_.count(store->getPointerOperand())) stores.push_back(store);
  }
  for (StoreInst *store : stores) {
    IRBuilder<> builder(store);
    Value *pointer = store->getValueOperand();
    Value *base = builder.CreatePointerCast(Of(pointer), pointer->getType());
    builder.CreateStore(base, twins_[store->getPointerOperand()]);
  }
}

void Bases::FindDerived(Function &function) {
  SetVector<Value *> derived;
  for (Instruction &instruction : instructions(function)) {
    if (!instruction.getType()->isPointerTy() || !Operand(&instruction)) continue;
    if (instruction.stripPointerCasts() == &instruction) derived.insert(&instruction);
  }
  for (size_t i = 0; i < derived.size(); i++) {
    Value *value = derived[i];
    for (User *user : value->users()) {
      if (isa<PHINode, SelectInst>(user)) merges_.insert(user);
      if (isa<PHINode, SelectInst>(user) || Operand(user) == value) derived.insert(user);

      auto *store = dyn_cast<StoreInst>(user);
      Value *address = store ? store->getPointerOperand() : nullptr;
      if (!IsLocal(address) || twins_.count(address)) continue;
      auto *local = cast<AllocaInst>(address);
      twins_[local] = new AllocaInst(local->getAllocatedType(), 0, "base", local);
      for (User *load : local->users()) {
        if (!isa<LoadInst>(load)) continue;
        merges_.insert(load);
        derived.insert(load);
      }
    }
  }
}

// A pointer that walks through an array merges only with itself and its first value.
void Bases::FindSingleBases() {
  for (bool changed = true; changed;) {
    changed = false;
    for (Value *merge : merges_) {
      if (isa<LoadInst>(merge) || single_.count(merge)) continue;
      SmallPtrSet<Value *, 4> sources;
      for (Value *choice : Choices(cast<Instruction>(merge))) sources.insert(Source(choice));
      sources.erase(merge);
      if (sources.size() != 1) continue;
      single_[merge] = *sources.begin();
      changed = true;
    }
  }
}

Value *Bases::Source(Value *pointer) const {
  for (;;) {
    Value *next = Operand(pointer);
    if (!next) next = single_.lookup(pointer);
    if (!next) return pointer;
    pointer = next;
  }
}

Value *Bases::Of(Value *pointer) {
  Value *source = Source(pointer);
  if (!merges_.count(source)) return source;
  Value *twin = twins_.lookup(source);
  return twin ? twin : Carry(cast<Instruction>(source));
}

// The twin does with bases what the merge does with pointers.
Value *Bases::Carry(Instruction *merge) {
  Instruction *twin = merge->clone();
  twin->dropUnknownNonDebugMetadata();
  twin->insertBefore(merge);
  twins_[merge] = twin;
  if (auto *load = dyn_cast<LoadInst>(twin)) {
    load->setOperand(0, twins_[load->getPointerOperand()]);
    return twin;
  }
  auto *phi = dyn_cast<PHINode>(twin);
  SmallDenseMap<BasicBlock *, Value *> by_block;  // several edges from one block must agree
  for (Use &choice : Choices(twin)) {
    Instruction *place = phi ? phi->getIncomingBlock(choice)->getTerminator() : twin;
    Value *base = phi ? by_block.lookup(place->getParent()) : nullptr;
    if (!base) base = IRBuilder<>(place).CreatePointerCast(Of(choice), twin->getType());
    by_block[place->getParent()] = base;
    choice.set(base);
  }
  return twin;
}

bool IsOutsideHeap(const Value *base) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(base, objects);
  return all_of(objects, [](const Value *object) {
    const auto *argument = dyn_cast<Argument>(object);
    const auto *load = dyn_cast<LoadInst>(object);
    const MDNode *type = load ? load->getMetadata(LLVMContext::MD_tbaa) : nullptr;
    return isa<AllocaInst, GlobalValue, ConstantPointerNull, UndefValue>(object) ||
           (argument && argument->hasByValAttr()) || (type && type->isTBAAVtableAccess()) ||
           IsLibcVariable(load ? load->getPointerOperand() : object);
  });
}

}  // namespace oscar

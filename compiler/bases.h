// Owns provenance within a function. The *base* of a pointer is the one that it was derived from by
// arithmetic: an argument, a loaded value, a call's result, a converted integer or a variable's
// address. Bases lie in their objects, as a derived pointer is checked when it escapes.
#ifndef OSCAR_COMPILER_BASES_H
#define OSCAR_COMPILER_BASES_H

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace oscar {

class Bases {
 public:
  // Adds instructions, but no blocks, that carry bases past merges and through local variables.
  explicit Bases(llvm::Function &function);

  llvm::Value *Of(llvm::Value *pointer);

  // Whether it may differ from its base.
  bool IsDerived(llvm::Value *pointer) {
    return Of(pointer) != pointer->stripPointerCasts();
  }

  // Whether this is a local variable that an optimised build would keep in a register. A pointer
  // that is stored there has not escaped.
  bool IsLocal(const llvm::Value *address) const {
    return locals_.count(address) != 0;
  }

 private:
  void FindDerived(llvm::Function &function);
  void FindSingleBases();
  llvm::Value *Source(llvm::Value *pointer) const;
  llvm::Value *Carry(llvm::Instruction *merge);

  llvm::SmallPtrSet<const llvm::Value *, 16> locals_;
  // The phis, selects and loads of locals that may yield a derived pointer.
  llvm::SetVector<llvm::Value *> merges_;
  // For a merge of pointers that all have one source.
  llvm::DenseMap<llvm::Value *, llvm::Value *> single_;
  // For the other merges, and for locals: the twin that holds the base.
  llvm::DenseMap<llvm::Value *, llvm::Value *> twins_;
};

// Whether a base is sure to point to a variable, a vtable or a table of libc's, or nowhere.
bool IsOutsideHeap(const llvm::Value *base);

}  // namespace oscar

#endif

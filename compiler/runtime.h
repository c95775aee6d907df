// Owns a module's side of oscar/fault/bounds_abi.h: its record, its constructor and its calls.
//
// Each object file carries all of this, and the linker keeps one hidden copy. The runtime's symbols
// are weak, so that any linker accepts the file and any program can load it.
#ifndef OSCAR_COMPILER_RUNTIME_H
#define OSCAR_COMPILER_RUNTIME_H

#include <llvm/IR/IRBuilder.h>

#include "fault/bounds_abi.h"

namespace oscar {

// Each is judged by the runtime's export of the same name.
enum class Access {
  kRead,
  kWord,  // a read of an aligned integer, which may end in its object's padding
  kWrite,
  kEscape
};

// Addresses and sizes are 64-bit integers.
class Runtime {
 public:
  Runtime(llvm::Module &module, bool notice) : module_(module), notice_(notice) {}

  // Splits the block of `before`. The table understates the reach in big objects; `exact` asks the
  // runtime for those.
  llvm::Value *Reach(llvm::Instruction *before, llvm::Value *address, bool exact);

  // The start of the base's object.
  llvm::Value *Origin(llvm::IRBuilder<> &builder, llvm::Value *base);

  // Asks for the verdict.
  void Check(llvm::IRBuilder<> &builder, Access access, llvm::Value *base, llvm::Value *address,
             llvm::Value *size);

  // Each takes the arguments of its export in oscar/preload/bounds.c.
  llvm::Function *Text();
  llvm::Function *Format(bool variadic);

  // For a branch that is taken when the fast path fails.
  llvm::MDNode *Rarely();

 private:
  llvm::GlobalVariable *Record();
  llvm::Value *Field(llvm::IRBuilder<> &builder, size_t offset);
  // The address's index in the table, and whether that lies beyond it.
  std::pair<llvm::Value *, llvm::Value *> Granule(llvm::IRBuilder<> &builder, llvm::Value *address);
  llvm::Value *Entry(llvm::IRBuilder<> &builder, llvm::Value *granule);
  llvm::Function *Import(llvm::StringRef name, llvm::FunctionType *type);
  void AddConstructor();

  using Body = llvm::function_ref<void(llvm::IRBuilder<> &, llvm::Function *)>;
  llvm::Function *Define(llvm::StringRef name, llvm::FunctionType *type, Body body);
  void ReturnUnlessHeap(llvm::IRBuilder<> &builder, llvm::Value *address, llvm::Value *result);
  void ReturnIfBehind(llvm::IRBuilder<> &builder, llvm::Function *check);
  llvm::Function *Forward(llvm::StringRef name, llvm::FunctionType *type, bool is_check);

  llvm::Module &module_;
  bool notice_;
};

}  // namespace oscar

#endif

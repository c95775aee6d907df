#include "runtime.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <array>
#include <cstddef>

using namespace llvm;

namespace oscar {
namespace {

constexpr int kConstructorPriority = 1;  // before any of the program's own

std::string OwnName(StringRef name) {
  return ("__" BOUNDS_PREFIX + name).str();
}

void Share(Module &module, GlobalObject *object) {
  object->setLinkage(GlobalValue::LinkOnceODRLinkage);
  object->setVisibility(GlobalValue::HiddenVisibility);
  object->setComdat(module.getOrInsertComdat(object->getName()));
}

// Goes on in a new block if `condition` holds, and otherwise returns `result`, which may be null.
void ReturnUnless(IRBuilder<> &builder, Value *condition, Value *result) {
  Function *function = builder.GetInsertBlock()->getParent();
  auto *rest = BasicBlock::Create(builder.getContext(), "", function);
  auto *done = BasicBlock::Create(builder.getContext(), "", function);
  builder.CreateCondBr(condition, rest, done);
  builder.SetInsertPoint(done);
  builder.CreateRet(result);
  builder.SetInsertPoint(rest);
}

CallInst *Call(IRBuilder<> &builder, Function *function, ArrayRef<Value *> arguments) {
  CallInst *call = builder.CreateCall(function, arguments);
  call->setCallingConv(function->getCallingConv());
  return call;
}

Value *ReachByEntry(IRBuilder<> &builder, Value *entry, Value *address) {
  return builder.CreateSub(entry, builder.CreateAnd(address, (1 << BOUNDS_GRANULE_BITS) - 1));
}

}  // namespace

MDNode *Runtime::Rarely() {
  return MDBuilder(module_.getContext()).createBranchWeights(1, 1 << 16);
}

GlobalVariable *Runtime::Record() {
  if (GlobalVariable *record = module_.getNamedGlobal(OwnName("module"))) return record;
  auto *type = ArrayType::get(Type::getInt64Ty(module_.getContext()),
                              sizeof(bounds_module) / sizeof(uint64_t));
  auto *record = cast<GlobalVariable>(module_.getOrInsertGlobal(OwnName("module"), type));
  record->setInitializer(Constant::getNullValue(type));
  record->setAlignment(Align(64));
  Share(module_, record);
  AddConstructor();
  return record;
}

Value *Runtime::Field(IRBuilder<> &builder, size_t offset) {
  Value *field = builder.CreateConstInBoundsGEP2_64(Record()->getValueType(), Record(), 0,
                                                    offset / sizeof(uint64_t));
  return builder.CreateLoad(builder.getInt64Ty(), field);
}

Function *Runtime::Import(StringRef name, FunctionType *type) {
  auto *function =
      Function::Create(type, GlobalValue::ExternalWeakLinkage, BOUNDS_PREFIX + name, module_);
  function->addFnAttr(Attribute::NonLazyBind);  // the lazy resolver clobbers registers
  function->setDoesNotThrow();
  return function;
}

Function *Runtime::Define(StringRef name, FunctionType *type, Body body) {
  if (Function *function = module_.getFunction(OwnName(name))) return function;
  auto *function = Function::Create(type, GlobalValue::ExternalLinkage, OwnName(name), module_);
  Share(module_, function);
  function->setDoesNotThrow();
  function->setHasUWTable();
  function->addFnAttr(Attribute::NoInline);
  IRBuilder<> builder(BasicBlock::Create(module_.getContext(), "", function));
  body(builder, function);
  return function;
}

void Runtime::AddConstructor() {
  auto *type = FunctionType::get(Type::getVoidTy(module_.getContext()), false);
  Function *constructor = Define("start", type, [this](IRBuilder<> &builder, Function *function) {
    Function *attach =
        Import("attach", FunctionType::get(builder.getInt8Ty(), {Record()->getType()}, false));
    auto *present = BasicBlock::Create(builder.getContext(), "", function);
    auto *absent = BasicBlock::Create(builder.getContext(), "", function);
    builder.CreateCondBr(builder.CreateIsNotNull(attach), present, absent);
    builder.SetInsertPoint(present);
    ReturnUnless(builder, builder.CreateIsNull(builder.CreateCall(attach, {Record()})), nullptr);
    builder.CreateBr(absent);

    builder.SetInsertPoint(absent);
    if (notice_) {
      std::string line = "oscar: notice: this program is not on Oscar, so the bounds checks in '";
      raw_string_ostream stream(line);
      stream.write_escaped(module_.getSourceFileName(), true)
          << "' and the code linked with it are off; use oscar run\n";
      // The program may have a `write` of its own.
      const FunctionCallee write =
          module_.getOrInsertFunction("__write", builder.getInt64Ty(), builder.getInt32Ty(),
                                      builder.getInt8PtrTy(), builder.getInt64Ty());
      builder.CreateCall(write, {builder.getInt32(2), builder.CreateGlobalStringPtr(line),
                                 builder.getInt64(line.size())});
    }
    builder.CreateRetVoid();
  });
  appendToGlobalCtors(module_, constructor, kConstructorPriority, constructor);
}

void Runtime::ReturnUnlessHeap(IRBuilder<> &builder, Value *address, Value *result) {
  Value *offset = builder.CreateSub(address, Field(builder, offsetof(bounds_module, heap_start)));
  Value *bytes = Field(builder, offsetof(bounds_module, heap_bytes));
  ReturnUnless(builder, builder.CreateICmpULT(offset, bytes), result);
}

std::pair<Value *, Value *> Runtime::Granule(IRBuilder<> &builder, Value *address) {
  Value *granule = builder.CreateLShr(address, BOUNDS_GRANULE_BITS);
  granule = builder.CreateSub(granule, Field(builder, offsetof(bounds_module, first_granule)));
  return {granule,
          builder.CreateICmpUGE(granule, Field(builder, offsetof(bounds_module, granules)))};
}

Value *Runtime::Entry(IRBuilder<> &builder, Value *granule) {
  Type *half = builder.getInt16Ty();
  Value *table =
      builder.CreateIntToPtr(Field(builder, offsetof(bounds_module, table)), half->getPointerTo());
  return builder.CreateZExt(builder.CreateLoad(half, builder.CreateGEP(half, table, granule)),
                            builder.getInt64Ty());
}

// Most guards that fail have a negative index. Those pass if the address reaches its base.
void Runtime::ReturnIfBehind(IRBuilder<> &builder, Function *check) {
  Value *address = check->getArg(1);
  auto *covered = BasicBlock::Create(builder.getContext(), "", check);
  auto *unknown = BasicBlock::Create(builder.getContext(), "", check);
  const auto [granule, uncovered] = Granule(builder, address);
  builder.CreateCondBr(uncovered, unknown, covered);

  builder.SetInsertPoint(covered);
  Value *needed = builder.CreateSub(check->getArg(0), address);
  if (check->arg_size() > 2) {
    needed = builder.CreateBinaryIntrinsic(Intrinsic::umax, needed, check->getArg(2));
  }
  Value *reach = ReachByEntry(builder, Entry(builder, granule), address);
  ReturnUnless(builder,
               builder.CreateOr(builder.CreateICmpSLT(needed, builder.getInt64(0)),
                                builder.CreateICmpSGE(needed, reach)),
               nullptr);
  builder.CreateBr(unknown);
  builder.SetInsertPoint(unknown);
}

// It jumps to the runtime, so that a report's first frame is the program's.
Function *Runtime::Forward(StringRef name, FunctionType *type, bool is_check) {
  return Define(name, type, [&](IRBuilder<> &builder, Function *function) {
    Function *target = Import(name, type);
    if (is_check) {
      function->setCallingConv(CallingConv::PreserveMost);
      target->setCallingConv(CallingConv::PreserveMost);
      ReturnUnlessHeap(builder, function->getArg(0), nullptr);
      ReturnIfBehind(builder, function);
    } else {
      Value *bytes = Field(builder, offsetof(bounds_module, heap_bytes));
      ReturnUnless(builder, builder.CreateIsNotNull(bytes), nullptr);
    }
    const SmallVector<Value *> arguments(make_pointer_range(function->args()));
    Call(builder, target, arguments)->setTailCallKind(CallInst::TCK_MustTail);
    builder.CreateRetVoid();
  });
}

Value *Runtime::Reach(Instruction *before, Value *address, bool exact) {
  IRBuilder<> builder(before);
  Type *word = builder.getInt64Ty();
  // LLVM 14's preserve_most restores rax, so the result travels as the bits of a double.
  Type *bits = builder.getDoubleTy();
  const auto ask = [&](IRBuilder<> &body, Function *function) {
    function->setCallingConv(CallingConv::PreserveMost);
    Function *reach = Import("reach", FunctionType::get(word, {word, Record()->getType()}, false));
    body.CreateRet(body.CreateBitCast(Call(body, reach, {function->getArg(0), Record()}), bits));
  };
  // Apart from that one, so that other pointers pass before any register is saved.
  const auto sort = [&](IRBuilder<> &body, Function *function) {
    function->setCallingConv(CallingConv::PreserveMost);
    ReturnUnlessHeap(body, function->getArg(0),
                     body.CreateBitCast(body.getInt64(BOUNDS_ENDLESS), bits));
    CallInst *call =
        Call(body, Define("heap_reach", function->getFunctionType(), ask), {function->getArg(0)});
    call->setTailCallKind(CallInst::TCK_MustTail);
    body.CreateRet(call);
  };
  Function *slowly = Define("reach", FunctionType::get(bits, {word}, false), sort);

  const auto [granule, uncovered] = Granule(builder, address);
  Instruction *slow = nullptr;
  Instruction *fast = nullptr;
  SplitBlockAndInsertIfThenElse(uncovered, before, &slow, &fast, Rarely());
  builder.SetInsertPoint(before);
  PHINode *reach = builder.CreatePHI(word, 2);

  builder.SetInsertPoint(slow);
  reach->addIncoming(builder.CreateBitCast(Call(builder, slowly, {address}), word),
                     slow->getParent());

  builder.SetInsertPoint(fast);
  Value *entry = Entry(builder, granule);
  reach->addIncoming(ReachByEntry(builder, entry, address), fast->getParent());
  if (exact) {
    builder.CreateCondBr(builder.CreateICmpEQ(entry, builder.getInt64(BOUNDS_ENTRY_MAX)),
                         slow->getParent(), reach->getParent(), Rarely());
    fast->eraseFromParent();
  }
  return reach;
}

Value *Runtime::Origin(IRBuilder<> &builder, Value *base) {
  auto *type = FunctionType::get(builder.getInt64Ty(), {builder.getInt64Ty()}, false);
  const auto ask = [&](IRBuilder<> &body, Function *function) {
    ReturnUnlessHeap(body, function->getArg(0), body.getInt64(0));
    body.CreateRet(Call(body, Import("origin", type), {function->getArg(0)}));
  };
  return Call(builder, Define("origin", type, ask), {base});
}

void Runtime::Check(IRBuilder<> &builder, Access access, Value *base, Value *address, Value *size) {
  SmallVector<Value *> arguments = {base, address};
  if (access != Access::kEscape) arguments.push_back(size);
  const SmallVector<Type *> words(arguments.size(), builder.getInt64Ty());
  const char *name = std::array{"read", "word", "write", "escape"}[static_cast<int>(access)];
  Function *check = Forward(name, FunctionType::get(builder.getVoidTy(), words, false), true);
  // Merged calls would have no line of their own in a report.
  Call(builder, check, arguments)->addFnAttr(Attribute::NoMerge);
}

Function *Runtime::Text() {
  IRBuilder<> types(module_.getContext());
  Type *text = types.getInt8PtrTy();
  auto *type = FunctionType::get(types.getVoidTy(),
                                 {types.getInt32Ty(), text, text, types.getInt64Ty()}, false);
  return Forward("text", type, false);
}

Function *Runtime::Format(bool variadic) {
  IRBuilder<> types(module_.getContext());
  SmallVector<Type *> parameters = {types.getInt8PtrTy(), types.getInt64Ty(), types.getInt8PtrTy()};
  if (!variadic) parameters.push_back(types.getInt8PtrTy());
  auto *type = FunctionType::get(types.getVoidTy(), parameters, variadic);
  return Forward(variadic ? "format" : "vformat", type, false);
}

}  // namespace oscar

#include "checks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "bases.h"

using namespace llvm;

namespace oscar {
namespace {

// A row of library.def.
struct Known {
  StringRef pattern;
  unsigned width;
  bounds_text use;
};

StringMap<Known> ReadLibrary() {
  StringMap<Known> table;
#define FUNCTIONS(names, pattern, width, use) \
  for (const StringRef name : split(names, ' ')) table[name] = {pattern, width, use};
#include "library.def"
#undef FUNCTIONS
  return table;
}

const Known *FindKnown(const CallBase &call) {
  static const StringMap<Known> table = ReadLibrary();
  const auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
  if (!callee || !callee->isDeclarationForLinker()) return nullptr;
  StringRef name = callee->getName();
  auto found = table.find(name);
  if (found == table.end() && name.consume_front("__") && name.consume_back("_chk")) {
    found = table.find(name);
  }
  if (found == table.end()) return nullptr;

  // A program may give one of these names to a function of its own.
  const StringRef pattern = found->second.pattern;
  if (call.arg_size() < pattern.size()) return nullptr;
  for (size_t i = 0; i < pattern.size(); i++) {
    Type *type = call.getArgOperand(i)->getType();
    if (pattern[i] != '-' && !(pattern[i] == 'n' ? type->isIntegerTy() : type->isPointerTy())) {
      return nullptr;
    }
  }
  return &found->second;
}

bool IsWord(const LoadInst &load) {
  const Type *type = load.getType();
  return (type->isIntegerTy(16) || type->isIntegerTy(32) || type->isIntegerTy(64)) &&
         load.getAlign().value() * CHAR_BIT >= type->getIntegerBitWidth();
}

class Finder {
 public:
  Finder(Function &function, Runtime &runtime, const Switches &switches)
      : bases_(function),
        runtime_(runtime),
        switches_(switches),
        layout_(function.getParent()->getDataLayout()),
        builder_(function.getContext()) {}

  void Visit(Instruction &instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      Add(load->getPointerOperand(), SizeOf(load->getType()),
          IsWord(*load) ? Access::kWord : Access::kRead);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      if (!bases_.IsLocal(store->getPointerOperand())) {
        Store(store->getPointerOperand(), store->getValueOperand());
      }
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      Store(update->getPointerOperand(), update->getValOperand());
    } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      Add(exchange->getPointerOperand(), SizeOf(exchange->getNewValOperand()->getType()),
          Access::kWrite);
    } else if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
      VisitIntrinsic(*intrinsic);
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
      VisitCall(*call);
    } else if (auto *exit = dyn_cast<ReturnInst>(&instruction)) {
      if (exit->getReturnValue()) Escape(exit->getReturnValue());
    }
  }

  std::vector<Check> Take() {
    return std::move(checks_);
  }

 private:
  Value *SizeOf(Type *type) {
    return builder_.getInt64(layout_.getTypeStoreSize(type));
  }

  bool MayBeHeap(Value *pointer) {
    return pointer->getType()->getPointerAddressSpace() == 0 &&
           !(switches_.skip_non_heap && IsOutsideHeap(bases_.Of(pointer)));
  }

  void Add(Value *pointer, Value *size, Access access) {
    if (bases_.IsLocal(pointer) || !MayBeHeap(pointer)) return;
    size = builder_.CreateZExtOrTrunc(size, builder_.getInt64Ty());
    if (access != Access::kEscape && size == builder_.getInt64(0)) return;
    checks_.push_back({&*builder_.GetInsertPoint(), bases_.Of(pointer), pointer, size, access});
  }

  void Store(Value *pointer, Value *value) {
    Add(pointer, SizeOf(value->getType()), Access::kWrite);
    Escape(value);
  }

  // One lane of a vector of pointers, as the scalar code that it was made from.
  Value *Lane(Value *vector, unsigned lane) {
    if (!vector->getType()->isVectorTy()) return vector;
    if (Value *scalar = findScalarElement(vector, lane)) return scalar;
    if (auto *step = dyn_cast<GetElementPtrInst>(vector)) {
      SmallVector<Value *> indices;
      for (Value *index : step->indices()) indices.push_back(Lane(index, lane));
      return builder_.CreateGEP(step->getSourceElementType(), Lane(step->getPointerOperand(), lane),
                                indices);
    }
    if (auto *conversion = dyn_cast<BitCastInst>(vector); conversion && IsPointers(vector)) {
      return Lane(conversion->getOperand(0), lane);
    }
    return builder_.CreateExtractElement(vector, lane);
  }

  static bool IsPointers(Value *value) {
    return value->getType()->isVectorTy() && value->getType()->isPtrOrPtrVectorTy();
  }

  static unsigned Lanes(Value *vector) {
    return cast<FixedVectorType>(vector->getType())->getNumElements();
  }

  void Escape(Value *value) {
    if (auto *aggregate = dyn_cast<InsertValueInst>(value)) {
      Escape(aggregate->getAggregateOperand());
      Escape(aggregate->getInsertedValueOperand());
    } else if (IsPointers(value)) {
      for (unsigned lane = 0; lane < Lanes(value); lane++) Escape(Lane(value, lane));
    } else if (value->getType()->isPointerTy() && bases_.IsDerived(value)) {
      Add(value, builder_.getInt64(0), Access::kEscape);
    }
  }

  // From the first lane that is on to the last.
  void AddMasked(Value *pointer, Value *mask, Type *type, Access access) {
    Value *lane_size = SizeOf(type->getScalarType());
    Value *zero = builder_.getInt64(0);
    if (IsPointers(pointer)) {
      for (unsigned lane = 0; lane < Lanes(pointer); lane++) {
        Add(Lane(pointer, lane), builder_.CreateSelect(Lane(mask, lane), lane_size, zero), access);
      }
      return;
    }
    Value *bits = builder_.CreateBitCast(mask, builder_.getIntNTy(Lanes(mask)));
    const auto bytes_off = [&](Intrinsic::ID count) {
      Value *lanes = builder_.CreateBinaryIntrinsic(count, bits, builder_.getFalse());
      return builder_.CreateMul(builder_.CreateZExtOrTrunc(lanes, zero->getType()), lane_size);
    };
    Value *before = bytes_off(Intrinsic::cttz);
    Value *size =
        builder_.CreateSub(SizeOf(type), builder_.CreateAdd(before, bytes_off(Intrinsic::ctlz)));
    Add(builder_.CreateGEP(builder_.getInt8Ty(), Bytes(pointer), before),
        builder_.CreateSelect(builder_.CreateIsNull(bits), zero, size), access);
  }

  void VisitIntrinsic(IntrinsicInst &call) {
    if (auto *copy = dyn_cast<AnyMemTransferInst>(&call)) {
      Add(copy->getRawSource(), copy->getLength(), Access::kRead);
    }
    if (auto *fill = dyn_cast<AnyMemIntrinsic>(&call)) {
      Add(fill->getRawDest(), fill->getLength(), Access::kWrite);
    }
    const Intrinsic::ID id = call.getIntrinsicID();
    if (id == Intrinsic::masked_load || id == Intrinsic::masked_gather) {
      AddMasked(call.getArgOperand(0), call.getArgOperand(2), call.getType(), Access::kRead);
    } else if (id == Intrinsic::masked_store || id == Intrinsic::masked_scatter) {
      AddMasked(call.getArgOperand(1), call.getArgOperand(3), call.getArgOperand(0)->getType(),
                Access::kWrite);
    }
  }

  void VisitCall(CallBase &call) {
    if (call.isInlineAsm()) return;
    const Known *known = FindKnown(call);
    if (known) return VisitKnown(call, *known);
    for (unsigned i = 0; i < call.arg_size(); i++) {
      if (call.isByValArgument(i)) {
        Add(call.getArgOperand(i), SizeOf(call.getParamByValType(i)), Access::kRead);
      } else {
        Escape(call.getArgOperand(i));
      }
    }
  }

  // ---- libc ----

  Value *Bytes(Value *pointer) {
    return builder_.CreatePointerCast(pointer, builder_.getInt8PtrTy());
  }

  // SIZE_MAX if the function takes none.
  Value *Count(CallBase &call, StringRef pattern) {
    Value *count = nullptr;
    for (size_t i = pattern.find('n'); i != StringRef::npos; i = pattern.find('n', i + 1)) {
      Value *factor = call.getArgOperand(i);
      if (!factor->getType()->isIntegerTy(64)) {  // fgets does nothing with a negative one
        factor = builder_.CreateBinaryIntrinsic(Intrinsic::smax, factor,
                                                Constant::getNullValue(factor->getType()));
      }
      factor = builder_.CreateZExtOrTrunc(factor, builder_.getInt64Ty());
      count = count ? builder_.CreateMul(count, factor) : factor;
    }
    return count ? count : builder_.getInt64(SIZE_MAX);
  }

  // The runtime judges a string by the object that it starts in, so that must be its base's.
  void AddStart(Value *text, Value *limit, unsigned width, Access access) {
    if (!bases_.IsDerived(text)) return;
    Add(text,
        builder_.CreateSelect(builder_.CreateIsNull(limit), builder_.getInt64(0),
                              builder_.getInt64(width)),
        access);
  }

  CallInst *CallText(unsigned use, unsigned width, Value *a, Value *b, Value *limit) {
    return builder_.CreateCall(
        runtime_.Text(), {builder_.getInt32(width > 1 ? use | BOUNDS_WIDE : use), Bytes(a),
                          b ? Bytes(b) : ConstantPointerNull::get(builder_.getInt8PtrTy()), limit});
  }

  void CallFormat(CallBase &call, Value *to, Value *limit, unsigned format) {
    const bool variadic = call.getFunctionType()->isVarArg();
    if (!variadic && call.arg_size() != format + 2) return;
    SmallVector<Value *> arguments = {Bytes(to), limit, Bytes(call.getArgOperand(format))};
    SmallVector<AttributeSet> attributes(arguments.size());
    for (unsigned i = format + 1; i < call.arg_size(); i++) {
      arguments.push_back(variadic ? call.getArgOperand(i) : Bytes(call.getArgOperand(i)));
      attributes.push_back(call.getAttributes().getParamAttrs(i));
    }
    builder_.CreateCall(runtime_.Format(variadic), arguments)
        ->setAttributes(AttributeList::get(call.getContext(), {}, {}, attributes));
  }

  void VisitKnown(CallBase &call, const Known &known) {
    const StringRef pattern = known.pattern;
    const auto argument = [&](char letter) {
      return pattern.contains(letter) ? call.getArgOperand(pattern.find(letter)) : nullptr;
    };
    Value *all = builder_.getInt64(SIZE_MAX);
    Value *count = Count(call, pattern);
    Value *a = argument('a');
    Value *b = argument('b');
    Value *whole = argument('s');

    // The runtime's calls go in first, so that the checks of where strings start precede them.
    Instruction *previous = call.getPrevNode();
    if (whole && MayBeHeap(whole)) CallText(BOUNDS_SCAN, known.width, whole, nullptr, all);
    if (a && (MayBeHeap(a) || (b && MayBeHeap(b)))) {
      if (pattern.contains('f')) {
        CallFormat(call, a, count, pattern.find('f'));
      } else if (known.use >= BOUNDS_SEARCHED_STRING) {
        CallAfterSearch(call, known, a, count);
      } else {
        CallText(known.use, known.width, a, b, count);
      }
    }
    builder_.SetInsertPoint(previous ? previous->getNextNode() : &call.getParent()->front());
    builder_.SetCurrentDebugLocation(call.getDebugLoc());

    const bool writes = known.use == BOUNDS_COPY || known.use == BOUNDS_APPEND;
    if (a) {
      AddStart(a, known.use == BOUNDS_APPEND ? all : count, known.width,
               writes ? Access::kWrite : Access::kRead);
    }
    if (b) AddStart(b, count, known.width, Access::kRead);
    if (whole) AddStart(whole, all, known.width, Access::kRead);
    for (size_t i = 0; i < pattern.size(); i++) {
      if (pattern[i] != 'r' && pattern[i] != 'w') continue;
      Value *size =
          known.width == 1 ? count : builder_.CreateMul(count, builder_.getInt64(known.width));
      Add(call.getArgOperand(i), size, pattern[i] == 'w' ? Access::kWrite : Access::kRead);
    }
  }

  // How far a search reads is known only afterwards.
  void CallAfterSearch(CallBase &call, const Known &known, Value *text, Value *limit) {
    Type *type = call.getType();
    if (call.isTerminator() || call.isMustTailCall() || !type->isIntOrPtrTy()) return;
    builder_.SetInsertPoint(call.getNextNode());
    builder_.SetCurrentDebugLocation(call.getDebugLoc());
    Value *found = &call;
    if (type->isIntegerTy()) {
      Value *offset = builder_.CreateMul(found, ConstantInt::get(type, known.width));
      found = builder_.CreateGEP(builder_.getInt8Ty(), Bytes(text), offset);
    }
    CallText(known.use, known.width, text, found, limit);
  }

  Bases bases_;
  Runtime &runtime_;
  const Switches &switches_;
  const DataLayout &layout_;
  IRBuilder<> builder_;
  std::vector<Check> checks_;
};

}  // namespace

std::vector<Check> FindChecks(Function &function, Runtime &runtime, const Switches &switches) {
  std::vector<Instruction *> originals;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    for (Instruction &instruction : *block) originals.push_back(&instruction);
  }
  Finder finder(function, runtime, switches);
  for (Instruction *instruction : originals) finder.Visit(*instruction);
  return finder.Take();
}

}  // namespace oscar

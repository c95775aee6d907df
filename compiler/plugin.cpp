// The plug-in's two passes, and their places in clang's pipeline. The checks go in last, so that
// they hinder no optimisation and only the accesses that remain are checked.
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "guards.h"

using namespace llvm;

namespace oscar {
namespace {

constexpr char kName[] = "oscar";
constexpr char kDone[] = "oscar.checked";  // IR that is compiled again gets no second set of checks

#define SWITCH(identifier, name, help) \
  cl::opt<bool> identifier("oscar-" name, cl::desc(help), cl::init(true), cl::ZeroOrMore);
#include "switches.def"
#undef SWITCH

Switches ReadSwitches() {
  return {
#define SWITCH(identifier, name, help) identifier,
#include "switches.def"
#undef SWITCH
  };
}

bool IsExempt(const Function &function) {
  return function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation);
}

// Inlining would give an exempt function checks, and take them from the functions that it calls.
struct FenceExempt : PassInfoMixin<FenceExempt> {
  static bool isRequired() {
    return true;
  }

  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) {
    SmallVector<GlobalValue *> exempt;
    for (Function &function : module) {
      if (!IsExempt(function) || function.isDeclarationForLinker()) continue;
      exempt.push_back(&function);
      function.removeFnAttr(Attribute::AlwaysInline);
      function.addFnAttr(Attribute::NoInline);
      for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && !call->hasFnAttr(Attribute::AlwaysInline)) call->setIsNoInline();
      }
    }
    if (exempt.empty()) return PreservedAnalyses::all();
    appendToCompilerUsed(module, exempt);  // or their loads could move into their callers
    return PreservedAnalyses::none();
  }
};

// Variables must stay in the entry block when that is split.
void GatherVariables(Function &function) {
  Instruction *first_other = nullptr;
  for (Instruction &instruction : make_early_inc_range(function.getEntryBlock())) {
    auto *variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || !variable->isStaticAlloca()) {
      if (!first_other) first_other = &instruction;
    } else if (first_other) {
      variable->moveBefore(first_other);
    }
  }
}

void Instrument(Function &function, FunctionAnalysisManager &manager, Runtime &runtime,
                const Switches &switches) {
  removeUnreachableBlocks(function);
  GatherVariables(function);
  manager.invalidate(function, PreservedAnalyses::none());
  const std::vector<Check> checks = FindChecks(function, runtime, switches);
  if (checks.empty()) return;
  const Analyses analyses = {manager.getResult<DominatorTreeAnalysis>(function),
                             manager.getResult<LoopAnalysis>(function),
                             manager.getResult<BlockFrequencyAnalysis>(function)};
  const Counts counts = InsertGuards(checks, analyses, runtime, switches);
  function.getContext().diagnose(OptimizationRemark(kName, "Checked", &function)
                                 << ore::NV("Function", &function) << ": "
                                 << ore::NV("Checks", checks.size()) << " checks, "
                                 << ore::NV("Tests", counts.guards) << " tests, "
                                 << ore::NV("Lookups", counts.lookups) << " lookups");
}

struct AddChecks : PassInfoMixin<AddChecks> {
  static bool isRequired() {
    return true;
  }

  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    if (module.getModuleFlag(kDone)) return PreservedAnalyses::all();
    const Triple target(module.getTargetTriple());
    if (target.getArch() != Triple::x86_64 || target.isX32() || !target.isOSLinux()) {
      module.getContext().emitError("Oscar runs on x86-64 Linux only, not on " + target.str());
      return PreservedAnalyses::all();
    }
    module.addModuleFlag(Module::Max, kDone, 1);

    const Switches switches = ReadSwitches();
    Runtime runtime(module, switches.notice);
    auto &manager = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    const SmallVector<Function *> functions(make_pointer_range(module));  // the runtime adds more
    for (Function *function : functions) {
      if (function->isDeclarationForLinker() || IsExempt(*function)) continue;
      if (function->hasFnAttribute(Attribute::Naked)) continue;
      Instrument(*function, manager, runtime, switches);
    }
    return PreservedAnalyses::none();
  }
};

void Register(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(FenceExempt()); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(AddChecks()); });
}

}  // namespace
}  // namespace oscar

extern "C" LLVM_EXTERNAL_VISIBILITY PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, oscar::kName, OSCAR_VERSION, oscar::Register};
}

//===- LoneFunction.cpp - One function of a module, compiled again --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/LoneFunction.h"
#include "optsched/Support/Files.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include <unistd.h>

using namespace llvm;

namespace optsched {

std::vector<GlobalValue *>
globalsUsedBy(ArrayRef<GlobalValue *> Roots,
              function_ref<bool(const GlobalValue &)> IsEntered) {
  SetVector<Constant *> Constants(Roots.begin(), Roots.end());
  const auto AddOperands = [&](User &Own) {
    for (Value *Operand : Own.operand_values())
      if (auto *Used = dyn_cast_or_null<Constant>(Operand))
        Constants.insert(Used);
  };
  std::vector<GlobalValue *> Globals;
  for (size_t I = 0; I < Constants.size(); ++I) {
    if (auto *Global = dyn_cast<GlobalValue>(Constants[I])) {
      Globals.push_back(Global);
      if (I >= Roots.size() && !IsEntered(*Global))
        continue;
    }
    AddOperands(*Constants[I]);
    if (auto *F = dyn_cast<Function>(Constants[I]))
      for_each(instructions(F), AddOperands);
  }
  return Globals;
}

/// The checker trusts only calls to other modules, so a callee must stay
/// defined. Nothing is emitted for it.
static void leaveStub(Function &Callee, ArrayRef<GlobalValue *> Callers) {
  if (none_of(Callee.users(), [&](const User *Own) {
        const auto *I = dyn_cast<Instruction>(Own);
        return I && is_contained(Callers, I->getFunction());
      }))
    return;
  IRBuilder<>(BasicBlock::Create(Callee.getContext(), "", &Callee))
      .CreateUnreachable();
  Callee.setLinkage(GlobalValue::AvailableExternallyLinkage);
}

void keepOnly(Module &M, ArrayRef<GlobalValue *> Kept) {
  M.setModuleInlineAsm("");
  std::vector<GlobalValue *> Indirect;
  append_range(Indirect, make_pointer_range(M.aliases()));
  append_range(Indirect, make_pointer_range(M.ifuncs()));
  for (GlobalValue *Old : Indirect) {
    if (is_contained(Kept, Old))
      continue;
    auto *Signature = dyn_cast<FunctionType>(Old->getValueType());
    GlobalValue *Declared =
        Signature ? static_cast<GlobalValue *>(Function::Create(
                        Signature, GlobalValue::ExternalLinkage, "", M))
                  : new GlobalVariable(M, Old->getValueType(), false,
                                       GlobalValue::ExternalLinkage, nullptr);
    Declared->takeName(Old);
    Declared->setVisibility(Old->getVisibility());
    Declared->setDSOLocal(Old->isDSOLocal());
    Old->replaceAllUsesWith(Declared);
    Old->eraseFromParent();
    if (Signature)
      leaveStub(*cast<Function>(Declared), Kept);
  }
  for (Function &Other : M)
    if (!is_contained(Kept, &Other) && !Other.isDeclaration()) {
      Other.deleteBody();
      Other.setComdat(nullptr);
      leaveStub(Other, Kept);
    }
  for (GlobalVariable &Variable : make_early_inc_range(M.globals()))
    if (Variable.hasAppendingLinkage()) {
      // Annotations are not emitted, and may set the effort.
      if (Variable.getName() != "llvm.global.annotations")
        Variable.eraseFromParent();
    } else if (!Variable.isDeclaration() && !is_contained(Kept, &Variable)) {
      // Its value may still be folded into the code, and its alignment counts.
      if (!Variable.getAlign())
        Variable.setAlignment(Variable.getPointerAlignment(M.getDataLayout()));
      Variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
      Variable.setComdat(nullptr);
    }
}

void keepAlone(Function &F) {
  remove_fatal_error_handler();
  // LLVM's own would remove the host's outputs.
  install_fatal_error_handler([](void *, const char *Message, bool) {
    printToStandardError(Message);
    _exit(1);
  });
  F.getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  F.getContext().setLLVMRemarkStreamer(nullptr);
  keepOnly(*F.getParent(), {&F});
  // A private function would have no symbol.
  if (F.hasPrivateLinkage())
    F.setLinkage(GlobalValue::InternalLinkage);
}

namespace {
using Inspection = function_ref<void(MachineFunction &)>;

class Inspector : public MachineFunctionPass {
public:
  explicit Inspector(Inspection Inspect)
      : MachineFunctionPass(Identity), Inspect(Inspect) {}

protected:
  bool runOnMachineFunction(MachineFunction &MF) override {
    Inspect(MF);
    return true;
  }

private:
  static inline char Identity = 0;
  Inspection Inspect;
};

/// LLVM has no other place for a pass that follows all of the target's.
class InspectingPassManager : public legacy::PassManager {
public:
  explicit InspectingPassManager(Inspection Inspect) : Inspect(Inspect) {}

  void add(Pass *Next) override {
    if (Next->getPassName().ends_with("Assembly Printer"))
      PassManager::add(new Inspector(Inspect));
    PassManager::add(Next);
  }

private:
  Inspection Inspect;
};
} // namespace

static Result<std::string> emit(Module &M, TargetMachine &TM,
                                CodeGenFileType Kind, Inspection Inspect) {
  SmallString<0> Bytes;
  raw_svector_ostream Out(Bytes);
  {
    // Text is complete only once its printer is gone.
    InspectingPassManager Passes(Inspect);
    Passes.add(new TargetLibraryInfoWrapperPass(TM.getTargetTriple()));
    if (TM.addPassesToEmitFile(Passes, Out, nullptr, Kind))
      return fail("the target cannot write its code");
    Passes.run(M);
  }
  return std::string(Bytes);
}

Result<std::string> emitObject(Module &M, TargetMachine &TM) {
  StripDebugInfo(M);
  return emit(M, TM, CodeGenFileType::ObjectFile, [](MachineFunction &) {});
}

Result<std::string> emitAssembly(Module &M, TargetMachine &TM,
                                 Inspection Inspect) {
  TM.Options.MCOptions.AsmVerbose = false;
  return emit(M, TM, CodeGenFileType::AssemblyFile, Inspect);
}

} // namespace optsched

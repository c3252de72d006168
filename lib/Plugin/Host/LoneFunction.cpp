//===- LoneFunction.cpp - One function of a module, compiled again --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/LoneFunction.h"
#include "optsched/Support/Files.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include <unistd.h>

using namespace llvm;

namespace optsched {

/// The checker trusts only calls to other modules, so a callee must stay
/// defined. Nothing is emitted for it.
static void leaveStub(Function &Callee, const Function &Caller) {
  if (none_of(Callee.users(), [&](const User *Own) {
        const auto *I = dyn_cast<Instruction>(Own);
        return I && I->getFunction() == &Caller;
      }))
    return;
  IRBuilder<>(BasicBlock::Create(Callee.getContext(), "", &Callee))
      .CreateUnreachable();
  Callee.setLinkage(GlobalValue::AvailableExternallyLinkage);
}

void keepAlone(Function &F) {
  Module &M = *F.getParent();
  remove_fatal_error_handler();
  // LLVM's own would remove the host's outputs.
  install_fatal_error_handler([](void *, const char *Message, bool) {
    printToStandardError(Message);
    _exit(1);
  });
  M.getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  M.getContext().setLLVMRemarkStreamer(nullptr);
  M.setModuleInlineAsm("");

  std::vector<GlobalValue *> Indirect;
  append_range(Indirect, make_pointer_range(M.aliases()));
  append_range(Indirect, make_pointer_range(M.ifuncs()));
  for (GlobalValue *Old : Indirect) {
    auto *Signature = dyn_cast<FunctionType>(Old->getValueType());
    GlobalValue *Declared =
        Signature ? static_cast<GlobalValue *>(Function::Create(
                        Signature, GlobalValue::ExternalLinkage, "", M))
                  : new GlobalVariable(M, Old->getValueType(), false,
                                       GlobalValue::ExternalLinkage, nullptr);
    Declared->takeName(Old);
    Declared->setDSOLocal(Old->isDSOLocal());
    Old->replaceAllUsesWith(Declared);
    Old->eraseFromParent();
    if (Signature)
      leaveStub(*cast<Function>(Declared), F);
  }
  for (Function &Other : M)
    if (&Other != &F && !Other.isDeclaration()) {
      Other.deleteBody();
      Other.setComdat(nullptr);
      leaveStub(Other, F);
    }
  for (GlobalVariable &Variable : make_early_inc_range(M.globals()))
    if (Variable.hasAppendingLinkage()) {
      // Annotations are not emitted, and may set the effort.
      if (Variable.getName() != "llvm.global.annotations")
        Variable.eraseFromParent();
    } else if (!Variable.isDeclaration()) {
      // Its value may still be folded into the code, and its alignment counts.
      if (!Variable.getAlign())
        Variable.setAlignment(Variable.getPointerAlignment(M.getDataLayout()));
      Variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
      Variable.setComdat(nullptr);
    }
  // A private function would have no symbol.
  if (F.hasPrivateLinkage())
    F.setLinkage(GlobalValue::InternalLinkage);
  StripDebugInfo(M);
}

Result<std::string> emitObject(Module &M, TargetMachine &TM) {
  SmallString<0> Bytes;
  raw_svector_ostream Out(Bytes);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(TM.getTargetTriple()));
  if (TM.addPassesToEmitFile(Passes, Out, nullptr, CodeGenFileType::ObjectFile))
    return fail("the target writes no objects");
  Passes.run(M);
  return std::string(Bytes);
}

} // namespace optsched

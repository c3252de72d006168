//===- FormRun.cpp - Steering a copy to the scheduler ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/FormRun.h"
#include "Host/Compat.h"
#include "Host/CompilerCopy.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace optsched {

namespace {
/// On Arm, the passes before instruction selection take the whole module before
/// those after it start. So the function is put last, with only a marker behind
/// it, and goes to the front if LLVM comes to that.
class QueueJumper : public OptPassGate {
public:
  explicit QueueJumper(Function &F) : F(F) {
    Module &M = *F.getParent();
    moveBefore(M.end());
    Function *Marker = Function::Create(
        FunctionType::get(Type::getVoidTy(M.getContext()), /*isVarArg=*/false),
        GlobalValue::InternalLinkage, "optsched.marker", M);
    new UnreachableInst(M.getContext(),
                        BasicBlock::Create(M.getContext(), "", Marker));
    MarkerSubject = gateSubject(*Marker);
  }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    if (Subject == MarkerSubject)
      moveBefore(F.getParent()->begin());
    return true;
  }

private:
  void moveBefore(Module::iterator Place) const {
    Module::FunctionListType &List = F.getParent()->getFunctionList();
    if (Place != F.getIterator())
      List.splice(Place, List, F.getIterator());
  }

  Function &F;
  std::string MarkerSubject;
};
} // namespace

void headForScheduler(Function &F) {
  static QueueJumper Gate(F);
  silenceCopy(*F.getParent(), Gate, std::make_unique<SilentDiagnostics>());
}

} // namespace optsched

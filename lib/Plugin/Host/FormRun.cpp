//===- FormRun.cpp - Steering a copy to the scheduler ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/FormRun.h"
#include "Host/Compat.h"
#include "Host/CompilerCopy.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace optsched {

/// Two passes read the whole module, for one kind of constant each.
static bool mayChange(StringRef Pass, const Function &F) {
  if (Pass != Aarch64PromotionPass && Pass != RiscvPromotionPass)
    return true;
  return any_of(instructions(F), [&](const Instruction &I) {
    return any_of(I.operand_values(), [&](const Value *V) {
      return Pass == Aarch64PromotionPass
                 ? isa<ConstantArray, ConstantStruct>(V)
                 : isa<ConstantFP>(V) && V->getType()->isDoubleTy();
    });
  });
}

namespace {
/// On Arm and RISC-V, several runs of passes each take the whole module before
/// instruction selection. So that a copy's time does not grow with the module,
/// a marker follows the function, and jumps to the end of the module when LLVM
/// comes to it. The next run then starts with the function.
class QueueJumper : public OptPassGate {
public:
  explicit QueueJumper(Function &F)
      : F(F), Functions(F.getParent()->getFunctionList()),
        Marker(*Function::Create(
            FunctionType::get(Type::getVoidTy(F.getContext()),
                              /*isVarArg=*/false),
            GlobalValue::InternalLinkage, "optsched.marker", F.getParent())),
        OwnSubject(gateSubject(F)), MarkerSubject(gateSubject(Marker)) {
    new UnreachableInst(F.getContext(),
                        BasicBlock::Create(F.getContext(), "", &Marker));
    // LLVM would otherwise build a subtarget for it.
    for (const char *Name : {"target-cpu", "tune-cpu", "target-features"})
      if (F.hasFnAttribute(Name))
        Marker.addFnAttr(F.getFnAttribute(Name));
  }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Pass,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    if (Subject == OwnSubject) {
      Functions.splice(std::next(F.getIterator()), Functions, Marker);
    } else if (Subject == MarkerSubject) {
      Functions.splice(Functions.begin(), Functions, F);
      Functions.splice(Functions.end(), Functions, Marker);
    }
    return mayChange(Pass, F);
  }

private:
  Function &F;
  Module::FunctionListType &Functions;
  Function &Marker;
  const std::string OwnSubject;
  const std::string MarkerSubject;
};
} // namespace

void headForScheduler(Function &F) {
  static QueueJumper Gate(F);
  silenceCopy(*F.getParent(), Gate, std::make_unique<SilentDiagnostics>());
}

} // namespace optsched

//===- MachineEdits.cpp - What the machine edits share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/MachineEdits.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace optsched {

std::vector<FlagChain> findChains(MachineBasicBlock &Block) {
  std::vector<FlagChain> Chains;
  for (MachineInstr &MI : codeOf(Block)) {
    const bool Reads = flagsOperand(MI, /*IsDef=*/false);
    if (!Reads && !flagsOperand(MI, /*IsDef=*/true) && !MI.isCall())
      continue;
    if (!Reads || Chains.empty())
      Chains.emplace_back();
    Chains.back().push_back(&MI);
  }
  return Chains;
}

void stepWithoutFlags(MachineInstr &Step) {
  const int64_t Size = *stepOf(Step);
  while (Step.getNumOperands() > 2)
    Step.removeOperand(Step.getNumOperands() - 1);
  Step.untieRegOperand(1);
  Step.setDesc(opcodeNamed(*Step.getMF(), "LEA64r"));
  MachineInstrBuilder(*Step.getMF(), Step)
      .addImm(1)
      .addReg(0)
      .addImm(Size)
      .addReg(0);
}

void dropIfUnread(MachineInstr &MI) {
  MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const Register Result = MI.getOperand(0).getReg();
  if (!MRI.use_nodbg_empty(Result))
    return;
  MRI.markUsesInDebugValueAsUndef(Result);
  MI.removeFromParent();
  for (const MachineOperand &Use : MI.all_uses())
    if (MachineInstr *Def =
            isVariable(Use) ? MRI.getVRegDef(Use.getReg()) : nullptr;
        Def && isVariable(Def->getOperand(0)) &&
        (Def->isTransient() ||
         is_contained<StringRef>({"MOVZX32rr8", "SETCCr"}, opcodeName(*Def))))
      dropIfUnread(*Def);
}

} // namespace optsched

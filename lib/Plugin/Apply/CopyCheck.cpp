//===- CopyCheck.cpp - Do added copies change anything? -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Apply/CopyCheck.h"

using namespace llvm;

namespace optsched {

ValueTrace::ValueTrace(const CodeRegion &CR, ArrayRef<Register> Leaving) {
  DenseMap<Register, Origin> Contents;
  const auto Read = [&](Register Reg) {
    return Contents.try_emplace(Reg, nullptr, Reg.id()).first->second;
  };
  const DenseSet<const MachineInstr *> Known(CR.Code.begin(), CR.Code.end());
  MachineBasicBlock::iterator It = CR.Code.front();
  while (It != CR.Block->begin() && std::prev(It)->isFullCopy())
    --It;
  for (const MachineInstr &MI : make_range(It, CR.End)) {
    if (MI.isDebugOrPseudoInstr())
      continue;
    if (!Known.contains(&MI)) {
      const Origin Copied = Read(MI.getOperand(1).getReg());
      Contents[MI.getOperand(0).getReg()] = Copied;
      continue;
    }
    for (const MachineOperand &Operand : MI.operands())
      if (Operand.isReg() && Operand.readsReg())
        Seen.push_back(Read(Operand.getReg()));
    for (const MachineOperand &Def : MI.all_defs())
      Contents[Def.getReg()] = {&Def, 0};
  }
  for (const Register Reg : Leaving)
    Seen.push_back(Read(Reg));
}

} // namespace optsched

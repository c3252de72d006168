//===- Relinking.cpp - Applying a new order to a chain --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Apply/Apply.h"
#include "Extract/Accumulations.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

/// Passes the running result through one fresh variable.
static void renameLinks(const CodeRegion &CR, const Chain &Old,
                        const Chain &New, LiveIntervals &LIS,
                        SetVector<Register> &Touched) {
  MachineFunction &MF = *CR.Block->getParent();
  MachineRegisterInfo &MRI = MF.getRegInfo();
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  const Register Seed =
      CR.Code[Old.front().Node]->getOperand(Old.front().Operand).getReg();
  const Register Result = CR.Code[Old.back().Node]->getOperand(0).getReg();
  const Register Sum = MRI.createVirtualRegister(commonClass(Old, CR));
  Touched.insert(Sum);
  for (const Link &L : New) {
    MachineInstr &MI = *CR.Code[L.Node];
    unsigned Running = L.Operand;
    const bool IsTied = MI.isRegTiedToUseOperand(0, &Running);
    if (Running != L.Operand &&
        !TII.commuteInstruction(MI, false, Running, L.Operand))
      report_fatal_error("OptSched could not commute a link");
    const auto Suits = [&](Register Reg) {
      return !IsTied && MRI.getRegClass(Reg) == MRI.getRegClass(Sum);
    };
    const bool IsFirst = &L == &New.front();
    const bool IsLast = &L == &New.back();
    MI.getOperand(Running).setReg(IsFirst && Suits(Seed) ? Seed : Sum);
    MI.getOperand(0).setReg(IsLast && Suits(Result) ? Result : Sum);
    if (IsFirst && !Suits(Seed))
      insertCopy(*CR.Block, MI, Sum, Seed, LIS);
    if (IsLast && !Suits(Result))
      insertCopy(*CR.Block, std::next(MI.getIterator()), Result, Sum, LIS);
  }
}

void relink(const CodeRegion &CR, const Reorder &Edit, LiveIntervals &LIS,
            SetVector<Register> &Touched) {
  MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  const std::vector<uint32_t> Positions = positionsIn(Edit.Sequence);
  for (const Chain &Old : Edit.Chains) {
    Chain New = Old;
    std::ranges::sort(New, {},
                      [&](const Link &L) { return Positions[L.Node]; });
    if (New == Old)
      continue;
    // No partial result is what it was.
    const unsigned Final = CR.Code[Old.back().Node]->peekDebugInstrNum();
    for (const Link &L : Old) {
      MachineInstr &MI = *CR.Code[L.Node];
      MI.setFlags(MI.getFlags() & ~OperandPromises);
      MI.getOperand(0).setIsDead(false);
      MI.setDebugInstrNum(L == New.back() ? Final : 0);
      forgetDebugValues(MI.getOperand(0).getReg(), MRI);
    }
    if (!isInPlace(Old, CR))
      renameLinks(CR, Old, New, LIS, Touched);
  }
}

} // namespace optsched

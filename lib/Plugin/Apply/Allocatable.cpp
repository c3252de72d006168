//===- Allocatable.cpp - Edits that are safe without a trial --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The allocator can spill any variable, but not a value that sits in a fixed
// register. Enough of those around an instruction leave its operands nowhere to
// go, and LLVM then stops with "ran out of registers".
//
//===----------------------------------------------------------------------===//

#include "Apply/Apply.h"
#include "Apply/Draft.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"

using namespace llvm;

namespace optsched {

/// For each instruction, the units that hold a value just before it and after.
static std::vector<BitVector> fixedAround(const CodeRegion &CR,
                                          const Order &Sequence) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  std::vector<BitVector> Around(Sequence.size());
  BitVector Live = CR.LiveOutUnits;
  const auto Mark = [&](const MachineOperand &Operand, bool IsLive) {
    if (Operand.getReg().isPhysical() &&
        MRI.isAllocatable(Operand.getReg().asMCReg()))
      for (const MCRegUnit Unit : TRI.regunits(Operand.getReg().asMCReg()))
        Live[unitNumber(Unit)] = IsLive;
  };
  for (const NodeId N : reverse(Sequence)) {
    Around[N] = Live;
    for (const MachineOperand &Def : CR.Code[N]->all_defs())
      Mark(Def, false);
    for (const MachineOperand &Use : CR.Code[N]->all_uses())
      if (Use.readsReg())
        Mark(Use, true);
    Around[N] |= Live;
  }
  return Around;
}

/// Whether each virtual operand finds a register outside \p Fixed, wherever the
/// other operands are put.
static bool hasRoom(const MachineInstr &MI, const BitVector &Fixed,
                    const RegisterClassInfo &Classes) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  SmallVector<const TargetRegisterClass *> Wanted;
  unsigned TotalWeight = 0;
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.getReg().isVirtual()) {
      Wanted.push_back(MRI.getRegClass(Operand.getReg()));
      TotalWeight += TRI.getRegClassWeight(Wanted.back()).RegWeight;
    }
  return all_of(Wanted, [&](const TargetRegisterClass *Class) {
    const unsigned Free = count_if(Classes.getOrder(Class), [&](MCPhysReg Reg) {
      return none_of(TRI.regunits(Reg), [&](MCRegUnit Unit) {
        return Fixed.test(unitNumber(Unit));
      });
    });
    // A tuple of N registers overlaps at most N + M - 1 tuples of M.
    const unsigned Weight =
        std::max(TRI.getRegClassWeight(Class).RegWeight, 1U);
    return Free + Weight > TotalWeight + (Wanted.size() - 1) * (Weight - 1);
  });
}

bool staysAllocatable(const ExtractedFunction &Code, const Reorder &Edit) {
  const CodeRegion &CR = Code.Regions[Edit.Where];
  const std::vector<BitVector> Before =
      fixedAround(CR, Code.Model.Regions[Edit.Where].Code.incumbent());
  const std::vector<BitVector> After = fixedAround(CR, Edit.Sequence);
  return all_of(Edit.Sequence, [&](NodeId N) {
    return BitVector(After[N]).reset(Before[N]).none() ||
           hasRoom(*CR.Code[N], After[N], *Code.Context.RegClassInfo);
  });
}

bool rewritesStayAllocatable(const ExtractedFunction &Code,
                             const Schedule &Edits) {
  Draft Rewritten(Code, Edits.Reorders);
  if (!Rewritten.rewrite(Edits))
    return false;
  for (const MachineBasicBlock &Block : *Code.Context.MF) {
    LiveRegUnits Live(*Code.Context.MF->getSubtarget().getRegisterInfo());
    for (const MachineBasicBlock *Next : Block.successors())
      for (const auto &In : Next->liveins())
        Live.addReg(In.PhysReg);
    for (const DraftItem &Item : reverse(Rewritten.Blocks[Block.getNumber()])) {
      if (!Item.MI || !Item.IsInNew)
        continue;
      if (!Item.IsInOld &&
          !hasRoom(*Item.MI, Live.getBitVector(), *Code.Context.RegClassInfo))
        return false;
      Live.stepBackward(*Item.MI);
    }
  }
  return true;
}

} // namespace optsched

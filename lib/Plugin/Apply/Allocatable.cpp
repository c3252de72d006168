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
#include "Host/Compat.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"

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

bool staysAllocatable(const ExtractedFunction &Code, const Reorder &Edit) {
  const CodeRegion &CR = Code.Regions[Edit.Where];
  const std::vector<BitVector> Before =
      fixedAround(CR, Code.Model.Regions[Edit.Where].Code.incumbent());
  std::vector<BitVector> After = fixedAround(CR, Edit.Sequence);
  return all_of(Edit.Sequence, [&](NodeId N) {
    return After[N].reset(Before[N]).none() ||
           none_of(CR.Code[N]->operands(), [](const MachineOperand &Operand) {
             return Operand.isReg() && Operand.getReg().isVirtual();
           });
  });
}

} // namespace optsched

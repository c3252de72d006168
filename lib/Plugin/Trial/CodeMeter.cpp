//===- CodeMeter.cpp - Measuring allocated code ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial/CodeMeter.h"

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

using namespace llvm;

namespace optsched {

static uint32_t spillsIn(const MachineBasicBlock &Block) {
  const TargetInstrInfo *TII = Block.getParent()->getSubtarget().getInstrInfo();
  // An argument on the stack has a size of zero.
  const auto IsSome = [](std::optional<LocationSize> Size) {
    return Size && !Size->isZero();
  };
  return count_if(Block.instrs(), [&](const MachineInstr &MI) {
    if (MI.isBundle())
      return false;
    return (MI.mayLoad() &&
            (MI.getRestoreSize(TII) || IsSome(MI.getFoldedRestoreSize(TII)))) ||
           (MI.mayStore() &&
            (MI.getSpillSize(TII) || IsSome(MI.getFoldedSpillSize(TII))));
  });
}

uint32_t countSpills(const MachineFunction &MF) {
  uint32_t Count = 0;
  for (const MachineBasicBlock &Block : MF)
    Count += spillsIn(Block);
  return Count;
}

CodeMetrics measureCode(MachineFunction &MF,
                        ArrayRef<const MachineBasicBlock *> Blocks) {
  MachineDominatorTree Dominators(MF);
  MachineLoopInfo Loops(Dominators);
  MachineBranchProbabilityInfo Probabilities;
  const MachineBlockFrequencyInfo Frequencies(MF, Probabilities, Loops);
  TargetSchedModel Model;
  Model.init(&MF.getSubtarget());

  CodeMetrics Whole;
  DenseMap<const MachineBasicBlock *, BlockMetrics> Measured;
  for (const MachineBasicBlock &Block : MF) {
    const BlockMetrics &Own = Measured[&Block] = {
        spillsIn(Block), estimateCycles(Block, Model),
        Frequencies.getBlockFreqRelativeToEntryBlock(&Block)};
    Whole.Spills += Own.Spills;
    Whole.Cycles += Own.Cycles * Own.Frequency;
    if (MF.getFunction().hasOptSize())
      Whole.Instructions +=
          count_if(Block.instrs(), [](const MachineInstr &MI) {
            return !MI.isMetaInstruction();
          });
  }
  for (const MachineBasicBlock *Block : Blocks)
    Whole.UnweightedCycles +=
        Whole.Blocks.emplace_back(Measured.lookup(Block)).Cycles;
  return Whole;
}

} // namespace optsched

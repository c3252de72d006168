//===- CodeMeter.cpp - Measuring allocated code ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial/CodeMeter.h"

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

/// AMDGPU borrows a register through a slot that is not marked as a spill's.
static bool usesEmergencySlot(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  return MF.getTarget().getTargetTriple().isAMDGCN() &&
         any_of(MI.memoperands(), [&](const MachineMemOperand *Access) {
           const auto *Slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(
               Access->getPseudoValue());
           return Slot &&
                  !MF.getFrameInfo().isFixedObjectIndex(Slot->getFrameIndex());
         });
}

bool isSpillCode(const MachineInstr &MI) {
  if (MI.isBundle())
    return false;
  const TargetInstrInfo *TII = MI.getMF()->getSubtarget().getInstrInfo();
  // Any other use of the stack, such as an argument's, has a size of zero.
  const auto IsSome = [&](const auto &Size) {
    return Size && (!asSize(*Size).isZero() || usesEmergencySlot(MI));
  };
  return (MI.mayLoad() &&
          (MI.getRestoreSize(TII) || IsSome(MI.getFoldedRestoreSize(TII)))) ||
         (MI.mayStore() &&
          (MI.getSpillSize(TII) || IsSome(MI.getFoldedSpillSize(TII))));
}

static uint32_t spillsIn(const MachineBasicBlock &Block) {
  return count_if(Block.instrs(), isSpillCode);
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
  SmallVector<CoreModel, 2> Cores = CoreModel::allFor(MF);

  CodeMetrics Whole{.Cores = std::vector<CycleTerms>(Cores.size())};
  DenseMap<const MachineBasicBlock *, BlockMetrics> Measured;
  for (const MachineBasicBlock &Block : MF) {
    BlockMetrics &Own = Measured[&Block] = {
        spillsIn(Block), 0,
        Frequencies.getBlockFreqRelativeToEntryBlock(&Block),
        Block.isSuccessor(&Block)};
    for (auto [Core, Sum] : zip(Cores, Whole.Cores)) {
      const CycleTerms Terms = estimateCycles(Block, Core);
      Sum.add(Terms, Own.Frequency);
      Own.Cycles += Terms.cycles() * Core.Share;
    }
    Whole.Spills += Own.Spills;
    Whole.Cycles += Own.Cycles * Own.Frequency;
    const uint32_t Size = count_if(Block.instrs(), [](const MachineInstr &MI) {
      return !MI.isMetaInstruction();
    });
    Whole.Executed += Size * Own.Frequency;
    if (MF.getFunction().hasOptSize())
      Whole.Instructions += Size;
  }
  for (const MachineBasicBlock *Block : Blocks)
    Whole.UnweightedCycles +=
        Whole.Blocks.emplace_back(Measured.lookup(Block)).Cycles;
  return Whole;
}

} // namespace optsched

//===- CodeMeter.cpp - Measuring allocated code ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/CodeMeter.h"
#include "optsched/Plugin/CycleEstimate.h"

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

using namespace llvm;

namespace optsched {

CodeMeter::CodeMeter(MachineFunction &MF, const RegisterBanks &Banks,
                     const std::optional<AmdgpuOccupancy> &Occupancy)
    : MF(MF), Banks(Banks), Occupancy(Occupancy),
      BlockCount(MF.getNumBlockIDs()) {
  for (const MachineBasicBlock &Block : MF)
    BlockNumbers[&Block] = Block.getNumber();
}

static uint32_t spillsIn(const MachineBasicBlock &Block) {
  const TargetInstrInfo *TII = Block.getParent()->getSubtarget().getInstrInfo();
  return count_if(Block.instrs(), [&](const MachineInstr &MI) {
    return (MI.mayLoad() &&
            (MI.getRestoreSize(TII) || MI.getFoldedRestoreSize(TII))) ||
           (MI.mayStore() &&
            (MI.getSpillSize(TII) || MI.getFoldedSpillSize(TII)));
  });
}

uint32_t CodeMeter::countSpills() const {
  uint32_t Count = 0;
  for (const MachineBasicBlock &Block : MF)
    Count += spillsIn(Block);
  return Count;
}

PerBank CodeMeter::registersUsed(const MachineBasicBlock &Block) const {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  PerBank Used{};
  for (const MachineInstr &MI : Block.instrs())
    for (const MachineOperand &Operand : MI.operands()) {
      if (MI.isDebugInstr() || !Operand.isReg() || !Operand.getReg())
        continue;
      for (const MCRegUnit Unit : TRI.regunits(Operand.getReg().asMCReg()))
        if (const auto Where = Banks.slotOf(Unit))
          Used[Where->Bank] =
              std::max<uint32_t>(Used[Where->Bank], Where->Index + 1);
    }
  return Used;
}

CodeMetrics CodeMeter::measure() const {
  MachineDominatorTree Dominators(MF);
  MachineLoopInfo Loops(Dominators);
  MachineBranchProbabilityInfo Probabilities;
  const MachineBlockFrequencyInfo Frequencies(MF, Probabilities, Loops);
  TargetSchedModel Model;
  Model.init(&MF.getSubtarget());

  CodeMetrics Whole;
  Whole.Blocks.resize(BlockCount);

  for (const MachineBasicBlock &Block : MF) {
    const BlockMetrics Part{
        spillsIn(Block), estimateCycles(Block, Model),
        Frequencies.getBlockFreqRelativeToEntryBlock(&Block)};
    Whole.Spills += Part.Spills;
    Whole.Cycles += Part.Cycles * Part.Frequency;
    if (MF.getFunction().hasOptSize())
      Whole.Instructions +=
          count_if(Block.instrs(), [](const MachineInstr &MI) {
            return !MI.isMetaInstruction();
          });
    if (Occupancy) {
      const PerBank Used = registersUsed(Block);

      for (auto [Most, Here] : zip(Whole.Registers, Used))
        Most = std::max(Most, Here);
    }
    if (const auto It = BlockNumbers.find(&Block); It != BlockNumbers.end())
      Whole.Blocks[It->second] = Part;
  }
  if (Occupancy)
    Whole.Occupancy = Occupancy->waves(Whole.Registers);
  return Whole;
}

} // namespace optsched

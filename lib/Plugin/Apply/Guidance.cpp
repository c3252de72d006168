//===- Guidance.cpp - Leading the allocator to a plan ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's allocator takes long ranges first and splits them by rule of thumb, so
// it spills more than the plan, even where all would fit. But it serves hinted
// variables first. So each stay in a register becomes a variable with a hint,
// and what is left of an evicted variable finds no room, and is spilled. The
// copies between the two turn into the stores and reloads.
//
//===----------------------------------------------------------------------===//

#include "Apply/Apply.h"
#include "Apply/RegisterPlan.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

/// The allocator drops a plain hint wherever a copy suggests another register.
/// It keeps a list whose first entry has a kind that it does not know.
static void hint(Register Reg, MCRegister Home, MachineRegisterInfo &MRI) {
  constexpr unsigned OwnKind = 0x4f53;
  if (MRI.getRegAllocationHint(Reg).first)
    return;
  MRI.setRegAllocationHint(Reg, OwnKind, Home);
  MRI.addRegAllocationHint(Reg, Home);
}

static void rename(MachineInstr &MI, Register From, Register To) {
  for (MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.getReg() == From)
      Operand.setReg(To);
}

void insertCopy(MachineBasicBlock &Block, MachineBasicBlock::iterator Before,
                Register To, Register From, LiveIntervals &LIS) {
  const TargetInstrInfo &TII =
      *Block.getParent()->getSubtarget().getInstrInfo();
  LIS.InsertMachineInstrInMaps(
      *BuildMI(Block, Before, DebugLoc(), TII.get(TargetOpcode::COPY), To)
           .addReg(From));
}

/// Gives a stay a variable of its own. \p IsNeededLater says that the value
/// outlives it.
static Register separate(Register Whole, const Stay &Part, bool IsNeededLater,
                         LiveIntervals &LIS) {
  MachineBasicBlock &Block = *Part.Touches.front()->getParent();
  MachineFunction &MF = *Block.getParent();
  const Register Own = MF.getRegInfo().cloneVirtualRegister(Whole);
  bool HasValue = false;
  MachineInstr *LastWriter = nullptr;
  for (MachineInstr *MI : Part.Touches) {
    const auto [Reads, Writes] = MI->readsWritesVirtualRegister(Whole);
    if (Reads && !HasValue)
      insertCopy(Block, MI, Own, Whole, LIS);
    HasValue |= Reads || Writes;
    LastWriter = Writes ? MI : LastWriter;
    rename(*MI, Whole, Own);
  }
  if (LastWriter && IsNeededLater)
    insertCopy(Block, std::next(LastWriter->getIterator()), Whole, Own, LIS);

  const auto End = skipDebugInstructionsForward(
      std::next(Part.Touches.back()->getIterator()), Block.instr_end());
  for (MachineInstr &MI : make_range(Part.Touches.front()->getIterator(), End))
    if (MI.isDebugValue() && !(IsNeededLater && !LastWriter))
      rename(MI, Whole, Own);
  return Own;
}

SmallVector<Register> guideAllocator(const ExtractedFunction &Code,
                                     ArrayRef<PlannedVariable> Plan) {
  LiveIntervals &LIS = *Code.Context.LIS;
  MachineRegisterInfo &MRI = Code.Context.MF->getRegInfo();
  SmallVector<Register> Changed;
  for (const PlannedVariable &V : Plan) {
    const LiveInterval &Life = LIS.getInterval(V.Reg);
    if (!V.IsEvicted && !V.Stays.empty() && !V.Stays.front().Touches.empty())
      hint(V.Reg, V.Stays.front().Home, MRI);
    if (!V.IsEvicted || Life.hasSubRanges() || isRematerializable(V.Reg, MRI))
      continue;
    // The allocator itself spills around a single touch, and folds if it can.
    for (const Stay &Part : V.Stays) {
      if (Part.Touches.size() < 2)
        continue;
      const SlotIndex Last = LIS.getInstructionIndex(*Part.Touches.back());
      const Register Own =
          separate(V.Reg, Part, Life.liveAt(Last.getDeadSlot()), LIS);
      hint(Own, Part.Home, MRI);
      Changed.append({V.Reg, Own});
    }
  }
  return Changed;
}

} // namespace optsched

//===- CodeRegion.cpp - Runs of instructions to reorder -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Extract/Extract.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

bool endsRegion(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  return MI.isCall() || isFakeUse(MI) ||
         MF.getSubtarget().getInstrInfo()->isSchedulingBoundary(
             MI, MI.getParent(), MF);
}

static void findBlockRegions(MachineBasicBlock &Block,
                             std::vector<CodeRegion> &Regions) {
  const MachineFunction &MF = *Block.getParent();
  LiveRegUnits Live(*MF.getSubtarget().getRegisterInfo());
  Live.addLiveOuts(Block);

  CodeRegion Open{&Block, Block.end(), {}, {}, Live.getBitVector()};
  const auto Close = [&] {
    std::ranges::reverse(Open.Code);
    if (Open.Code.size() >= 2)
      Regions.push_back(std::move(Open));
  };
  for (MachineInstr &MI : reverse(Block)) {
    if (MI.isDebugOrPseudoInstr())
      continue;
    Live.stepBackward(MI);
    if (endsRegion(MI)) {
      Close();
      Open = {&Block, MI, {}, {}, Live.getBitVector()};
    } else {
      Open.Code.push_back(&MI);
    }
  }
  Close();
}

/// One sweep over all live segments: asking about each register in each region
/// would be quadratic.
static void findLiveOuts(const MachineSchedContext &Context,
                         std::vector<CodeRegion> &Regions) {
  const LiveIntervals &LIS = *Context.LIS;
  const MachineRegisterInfo &MRI = Context.MF->getRegInfo();
  using RegionEnd = std::pair<SlotIndex, CodeRegion *>;
  std::vector<RegionEnd> Ends;
  Ends.reserve(Regions.size());
  for (CodeRegion &CR : Regions)
    Ends.emplace_back(LIS.getInstructionIndex(*CR.Code.back()).getDeadSlot(),
                      &CR);
  llvm::sort(Ends, less_first());

  const auto Mark = [&](Register Reg, const LiveRange &Range,
                        LaneBitmask Lanes) {
    for (const LiveRange::Segment &Segment : Range)
      for (auto It = partition_point(
               Ends,
               [&](const RegionEnd &E) { return E.first < Segment.start; });
           It != Ends.end() && It->first < Segment.end; ++It) {
        std::vector<LiveLanes> &LiveOut = It->second->LiveOut;
        if (LiveOut.empty() || LiveOut.back().Reg != Reg)
          LiveOut.push_back({Reg, LaneBitmask::getNone()});
        LiveOut.back().Lanes |= Lanes;
      }
  };
  for (unsigned I = 0; I < MRI.getNumVirtRegs(); ++I) {
    const Register Reg = Register::index2VirtReg(I);
    if (MRI.reg_nodbg_empty(Reg) || !LIS.hasInterval(Reg))
      continue;
    const LiveInterval &Interval = LIS.getInterval(Reg);
    if (!Interval.hasSubRanges())
      Mark(Reg, Interval, LaneBitmask::getAll());
    for (const LiveInterval::SubRange &Sub : Interval.subranges())
      Mark(Reg, Sub, Sub.LaneMask);
  }
}

std::vector<CodeRegion> findRegions(const MachineSchedContext &Context) {
  std::vector<CodeRegion> Regions;
  for (MachineBasicBlock &Block : *Context.MF)
    findBlockRegions(Block, Regions);
  findLiveOuts(Context, Regions);
  return Regions;
}

LaneBitmask operandLanes(const MachineOperand &Operand,
                         const MachineRegisterInfo &MRI) {
  const Register Reg = Operand.getReg();
  if (!MRI.shouldTrackSubRegLiveness(Reg))
    return LaneBitmask::getAll();
  if (const unsigned Index = Operand.getSubReg())
    return MRI.getTargetRegisterInfo()->getSubRegIndexLaneMask(Index);
  return MRI.getMaxLaneMaskForVReg(Reg);
}

bool readsLanes(const MachineOperand &Operand, const MachineRegisterInfo &MRI) {
  return Operand.readsReg() &&
         (Operand.isUse() || !MRI.shouldTrackSubRegLiveness(Operand.getReg()));
}

} // namespace optsched

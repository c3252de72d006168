//===- FlowExtraction.cpp - From machine code to a flow -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Extract/Extract.h"
#include "Machine/LoadSafety.h"

#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
class FlowBuilder {
public:
  FlowBuilder(const ExtractedFunction &Code, ArrayRef<MachineInstr *> Steps);

  Flow Built;

private:
  void addTouch(Step &Facts, const MachineOperand &Operand);
  Step describe(const MachineInstr &MI);
  void markOpenings(const MachineBasicBlock &Block);
  void addStructure();
  void addSavesOfLanes();

  const ExtractedFunction &Code;
  const ArrayRef<MachineInstr *> Steps;
  const MachineSchedContext &Context;
  const MachineRegisterInfo &MRI;
  TargetSchedModel Timing;
  DenseMap<Register, VariableId> Numbers;
};
} // namespace

void FlowBuilder::addTouch(Step &Facts, const MachineOperand &Operand) {
  const Register Reg = Operand.getReg();
  const Footprint &Print = Code.Target->Banks.footprint(Reg);
  if (Print.Pieces.empty() || Print.Pieces.size() > MaxValueWeight) {
    Facts.IsMovable = false;
    return;
  }
  const auto [Known, IsNew] = Numbers.try_emplace(Reg, Built.Variables.size());
  if (IsNew)
    Built.Variables.push_back({Print.Bank, saturateToByte(Print.Pieces.size()),
                               isRematerializable(Reg, MRI),
                               Print.IsLostInCalls});
  auto It = std::ranges::find(Facts.Touches, Known->second, &Touch::Of);
  if (It == Facts.Touches.end())
    It = Facts.Touches.insert(It, {Known->second});
  const LaneBitmask Lanes = operandLanes(Operand, MRI);
  const bool WritesAll = Operand.isDef() && !Operand.readsReg();
  for (const auto [I, Piece] : enumerate(Print.Pieces)) {
    if (!WritesAll && (Piece & Lanes).none())
      continue;
    It->Writes |= uint32_t{Operand.isDef()} << I;
    It->Reads |= uint32_t{readsLanes(Operand, MRI) ||
                          (!WritesAll && (Piece & ~Lanes).any())}
                 << I;
  }
}

Step FlowBuilder::describe(const MachineInstr &MI) {
  const MachineFunction &MF = *Context.MF;
  Step Facts{.IsMovable = isFreeStanding(MI),
             .IsLoad = MI.mayLoad(),
             .IsCopy = MI.isCopy(),
             .IsCall = MI.isCall() && !MI.isReturn(),
             .EndsRegion = endsRegion(MI),
             .SeesOtherLanes = seesOtherLanes(MI)};
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.getReg().isVirtual() &&
        (Operand.isDef() || Operand.readsReg()))
      addTouch(Facts, Operand);
  if (!Facts.IsMovable) {
    const bool IsGpu = MF.getTarget().getTargetTriple().isAMDGCN();
    Facts.Changes = isEnvironmentBarrier(MI) * effect::Environment |
                    mayChangeMemory(MI) * effect::Memory |
                    (IsGpu && changesLanes(MI)) * effect::Lanes |
                    (IsGpu && mayAddLanes(MI)) * effect::MoreLanes;
    return Facts;
  }
  Facts.IsSpeculatable = isSpeculatable(MI);
  Facts.IsRepeatable = !loadsSharedMemory(MI);
  Facts.Needs = usesEnvironment(MI) * effect::Environment |
                actsByLane(MI) * effect::Lanes |
                needsMemory(MI) * effect::Memory;
  // A reload would wait as long as a load does.
  constexpr unsigned HiddenLatency = 3;
  const unsigned Latency = MI.mayLoad() ? 0 : Timing.computeInstrLatency(&MI);
  Facts.Price = MI.isCopy()
                    ? 30
                    : std::min(100 * std::max(Timing.getNumMicroOps(&MI), 1U) +
                                   25 * (std::max(Latency, HiddenLatency) -
                                         HiddenLatency),
                               10000U);
  return Facts;
}

/// Nothing goes among terminators, labels or a block's prologue, where the
/// flags are live, or below a call whose exception would skip it.
void FlowBuilder::markOpenings(const MachineBasicBlock &Block) {
  const TargetInstrInfo &TII = *Context.MF->getSubtarget().getInstrInfo();
  const auto IsFlags = [&](const MachineOperand &Operand) {
    return Operand.getReg().isPhysical() &&
           roleOf(Operand.getReg(), MRI) == FixedRole::Flags;
  };
  bool HoldsFlags =
      any_of(Block.successors(), [&](const MachineBasicBlock *Next) {
        return any_of(Next->liveins(), [&](const auto &In) {
          return roleOf(Register(In.PhysReg), MRI) == FixedRole::Flags;
        });
      });
  bool MayBeSkipped = Block.hasEHPadSuccessor();
  const FlowBlock &Own = Built.Blocks[Block.getNumber()];
  for (StepId S = Own.Last + 1; S-- > Own.First;) {
    const MachineInstr *MI = Steps[S];
    const MachineInstr *Above = S > Own.First ? Steps[S - 1] : nullptr;
    if (MI) {
      MayBeSkipped &= !MI->isCall();
      HoldsFlags = (HoldsFlags && none_of(MI->all_defs(), IsFlags)) ||
                   any_of(MI->all_uses(), IsFlags);
    }
    Built.Steps[S].IsOpen =
        !HoldsFlags && !MayBeSkipped &&
        !(Above && (Above->isTerminator() || Above->isCall())) &&
        !(MI && (MI->isPosition() || TII.isBasicBlockPrologue(*MI) ||
                 (!Above && MI->hasUnmodeledSideEffects() &&
                  !TII.isFrameInstr(*MI))));
  }
}

void FlowBuilder::addStructure() {
  Built.Loops.push_back(
      {0, static_cast<uint32_t>(Context.MF->front().getNumber())});
  DenseMap<const MachineLoop *, uint32_t> LoopNumbers{{nullptr, 0}};
  uint32_t Clock = 0;
  SmallVector<std::pair<const MachineDomTreeNode *, bool>> Open{
      {Context.MDT->getRootNode(), false}};
  while (!Open.empty()) {
    const auto [Node, IsDone] = Open.pop_back_val();
    const MachineBasicBlock *Block = Node->getBlock();
    const uint32_t Number = Block->getNumber();
    FlowBlock &Own = Built.Blocks[Number];
    (IsDone ? Own.Left : Own.Entered) = Clock++;
    if (IsDone)
      continue;
    Open.emplace_back(Node, true);
    for (const MachineDomTreeNode *Child : Node->children())
      Open.emplace_back(Child, false);
    Own.Dominator =
        Node->getIDom() ? Node->getIDom()->getBlock()->getNumber() : Number;
    const MachineLoop *Loop = Context.MLI->getLoopFor(Block);
    const auto [It, IsHeader] =
        LoopNumbers.try_emplace(Loop, Built.Loops.size());
    Own.Loop = It->second;
    if (IsHeader)
      Built.Loops.push_back(
          {LoopNumbers.lookup(Loop->getParentLoop()), Number});
    Own.Frequency = Code.Model.Blocks[Number].Frequency;
    for (const MachineBasicBlock *Pred : Block->predecessors())
      Own.Preds.push_back(Pred->getNumber());
    for (const MachineBasicBlock *Succ : Block->successors())
      Own.Succs.push_back(Succ->getNumber());
  }
}

void FlowBuilder::addSavesOfLanes() {
  DenseMap<const MachineInstr *, StepId> Ids;
  for (const auto [S, MI] : enumerate(Steps))
    Ids[MI] = S;
  for (const auto [S, MI] : enumerate(Steps))
    if (Built.Steps[S].Changes & effect::MoreLanes)
      for (const MachineInstr *Save : savesOfLanes(*MI))
        Built.SavesOfLanes[S].push_back(Ids.at(Save));
}

FlowBuilder::FlowBuilder(const ExtractedFunction &Code,
                         ArrayRef<MachineInstr *> Steps)
    : Code(Code), Steps(Steps), Context(Code.Context),
      MRI(Context.MF->getRegInfo()) {
  Timing.init(&Context.MF->getSubtarget());
  Built.Blocks.resize(Context.MF->getNumBlockIDs());
  Built.Steps.reserve(Steps.size());
  for (const MachineBasicBlock &Block : *Context.MF) {
    FlowBlock &Own = Built.Blocks[Block.getNumber()];
    for (Own.First = Own.Last = Built.Steps.size(); Steps[Own.Last]; ++Own.Last)
      Built.Steps.push_back(describe(*Steps[Own.Last]));
    Built.Steps.push_back({.EndsRegion = true});
    for (Step &Facts : drop_begin(Built.Steps, Own.First))
      Facts.Block = Block.getNumber();
    markOpenings(Block);
  }
  addStructure();
  if (Context.MF->getTarget().getTargetTriple().isAMDGCN())
    addSavesOfLanes();
}

std::vector<MachineInstr *> stepsOf(const ExtractedFunction &Code,
                                    ArrayRef<Reorder> Reorders) {
  DenseMap<const MachineInstr *, MachineInstr *> Replacements;
  for (const Reorder &Chosen : Reorders) {
    const std::vector<MachineInstr *> &Old = Code.Regions[Chosen.Where].Code;
    for (const auto [MI, N] : zip(Old, Chosen.Sequence))
      Replacements[MI] = Old[N];
  }
  std::vector<MachineInstr *> Steps;
  for (MachineBasicBlock &Block : *Code.Context.MF) {
    for (MachineInstr &MI : codeOf(Block))
      Steps.push_back(Replacements.try_emplace(&MI, &MI).first->second);
    Steps.push_back(nullptr);
  }
  return Steps;
}

uint64_t fingerprintOfSteps(std::vector<MachineInstr *> Steps) {
  std::erase(Steps, nullptr);
  return fingerprintOf(Steps);
}

Flow extractFlow(const ExtractedFunction &Code,
                 std::vector<MachineInstr *> Steps) {
  Flow Built = FlowBuilder(Code, Steps).Built;
  Built.MayInvalidate = [Steps = std::move(Steps), Aliases = Code.Context.AA](
                            StepId Passed, StepId Load) {
    return mayInvalidate(*Steps[Passed], *Steps[Load], Aliases);
  };
  return Built;
}

} // namespace optsched

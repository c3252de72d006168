//===- Extract.cpp - From machine code to a model -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Extract/Extract.h"
#include "Extract/Accumulations.h"
#include "Host/FrameAlignment.h"
#include "Machine/Effects.h"
#include "Machine/IrLoops.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Legacy/Legacy.h"
#include "optsched/Model/FunctionModel.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

/// x86 pushes and pops, which are no spills. AArch64 takes two at a time.
static uint32_t savesPerPair(const MachineBasicBlock &Block) {
  const Triple &Arch = Block.getParent()->getTarget().getTargetTriple();
  return (Block.isEntryBlock() + Block.isReturnBlock()) *
         (Arch.isRISCV() ? 2 : Arch.isAArch64());
}

static bool isWholeLoop(const CodeRegion &CR) {
  return CR.Block->isSuccessor(CR.Block) &&
         CR.End == CR.Block->getFirstTerminator() &&
         CR.Code.front() == &*CR.Block->getFirstNonDebugInstr();
}

/// Finds the copies that give a variable its value for the next turn. Each is
/// free unless the old value is read after the new one is made.
static void markLoopCopies(RegionModel &R, const CodeRegion &CR) {
  Region &Loop = R.Code;
  const std::vector<NodeId> Definers = Loop.definers();
  DenseMap<CrossingId, ValueId> Arriving;
  for (ValueId V = 0; V < Loop.Values.size(); ++V)
    if (Definers[V] == NoNode)
      Arriving[R.Crossings[V]] = V;
  for (NodeId N = 0; N < Loop.size(); ++N) {
    if (!CR.Code[N]->isFullCopy() || Loop.Defs[N].size() != 1 ||
        Loop.Uses[N].size() != 1 || !Loop.Values[Loop.Defs[N].front()].LiveOut)
      continue;
    const auto Old = Arriving.find(R.Crossings[Loop.Defs[N].front()]);
    const NodeId Maker = Definers[Loop.Uses[N].front()];
    if (Old == Arriving.end() || Maker == NoNode)
      continue;
    Loop.Nodes[Maker].Replaces = Old->second;
    Loop.Nodes[N].Slots = 0;
    R.HasLoopCopies = true;
  }
}

static void countLostInCalls(FunctionModel &F, const LiveIntervals &LIS,
                             const MachineRegisterInfo &MRI,
                             RegisterBanks &Banks) {
  const ArrayRef<SlotIndex> Calls = LIS.getRegMaskSlots();
  for (unsigned I = 0; I < MRI.getNumVirtRegs() && !Calls.empty(); ++I) {
    const Register Reg = Register::index2VirtReg(I);
    if (MRI.reg_nodbg_empty(Reg) || !LIS.hasInterval(Reg) ||
        !Banks.footprint(Reg).IsLostInCalls)
      continue;
    for (const LiveRange::Segment &Part : LIS.getInterval(Reg))
      for (const SlotIndex *Call = upper_bound(Calls, Part.start);
           Call != Calls.end() && *Call < Part.end;) {
        const MachineBasicBlock *Block = LIS.getMBBFromIndex(*Call);
        ++F.Blocks[Block->getNumber()].LostInCalls;
        Call = std::lower_bound(Call, Calls.end(), LIS.getMBBEndIdx(Block));
      }
  }
}

ExtractedFunction extractFunction(const MachineSchedContext &Context,
                                  const StockNotes &Notes,
                                  std::shared_ptr<CodeTarget> Target,
                                  bool WithRegions) {
  MachineFunction &MF = *Context.MF;
  FunctionModel F{.Name = MF.getName().str(),
                  .Core = Target->core(),
                  .SeeksTime = Target->SeeksTime,
                  .Banks = Target->Banks.banks(),
                  .Blocks = std::vector<BlockModel>(MF.getNumBlockIDs())};
  if (!WithRegions)
    return {Context, Notes, std::move(Target), std::move(F), {}};
  if (F.SeeksTime && !Target->hasScarceStack() && canAlignFrame(MF))
    F.UnalignedBank =
        std::ranges::find(F.Banks, "XMM", &Bank::Name) - F.Banks.begin();
  MachineBranchProbabilityInfo Probabilities;
  const MachineBlockFrequencyInfo Frequencies(
      MF, Probabilities, const_cast<MachineLoopInfo &>(*Context.MLI));
  double Executed = 0;
  for (const MachineBasicBlock &Block : MF) {
    const double Frequency =
        Frequencies.getBlockFreqRelativeToEntryBlock(&Block);
    F.Blocks[Block.getNumber()] = {
        Frequency, Context.MLI->getLoopDepth(&Block), savesPerPair(Block),
        any_of(Block, [](const MachineInstr &MI) { return MI.isCall(); })};
    Executed += Frequency *
                static_cast<double>(count_if(Block, [](const MachineInstr &MI) {
                  return !MI.isDebugOrPseudoInstr();
                }));
  }
  countLostInCalls(F, *Context.LIS, MF.getRegInfo(), Target->Banks);

  std::vector<CodeRegion> Regions = findRegions(Context, Target->Banks);
  DenseMap<Cell, CrossingId> Known;
  for (const CodeRegion &CR : Regions) {
    RegionModel &R = F.Regions.emplace_back();
    addValues(R, CR, Target->Banks, Known);
    R.Block = CR.Block->getNumber();
    R.Share = F.Blocks[R.Block].Frequency * R.Code.size() / Executed;
    if (F.SeeksTime && isWholeLoop(CR))
      markLoopCopies(R, CR);
    R.IsPipelined = markOf(*CR.Block).value_or(LoopMark()).IsTwin;
    R.IsPinned = any_of(CR.Code, [&](const MachineInstr *MI) {
      // A register mask has no dependences, and a place in LiveIntervals.
      return MI->isBundled() || Target->pinsRegion(*MI) ||
             any_of(MI->operands(), std::mem_fn(&MachineOperand::isRegMask));
    });
    R.Peak =
        measurePressure(R.Code, R.Code.incumbent(), plainObjective(F)).Peak;
    raisePeak(F.Peak, R.Peak);
  }
  return {Context, Notes, std::move(Target), std::move(F), std::move(Regions)};
}

/// Notes where LLVM had a reason for the order: clusters, copies that free or
/// fill a physical register, and a fused branch's compare.
static void addPlacements(Constraints &Limits, const CodeRegion &CR,
                          const ClusterPairs &Clusters) {
  const auto AreClustered = [&](const MachineInstr *A, const MachineInstr *B) {
    return Clusters.contains({A, B}) || Clusters.contains({B, A});
  };
  const auto CopiesPhysical = [&](NodeId N, unsigned Operand) {
    return CR.Code[N]->isCopy() &&
           CR.Code[N]->getOperand(Operand).getReg().isPhysical();
  };
  const NodeId Count = CR.Code.size();
  for (NodeId N = 1; N < Count; ++N)
    if (AreClustered(CR.Code[N - 1], CR.Code[N]))
      Limits.Clusters.emplace_back(N - 1, N);
  while (Limits.Top < Count && CopiesPhysical(Limits.Top, 1))
    ++Limits.Top;
  Limits.Bottom = Count;
  Limits.ClusteredBottom = Count - (CR.End != CR.Block->end() &&
                                    AreClustered(CR.Code.back(), &*CR.End));
  for (NodeId *Bottom : {&Limits.Bottom, &Limits.ClusteredBottom})
    while (*Bottom > Limits.Top && CopiesPhysical(*Bottom - 1, 0))
      --*Bottom;
}

/// Links what leaves a loop's body to the reads of the same variable at its
/// top.
static void addCarriedEdges(RegionModel &R) {
  const std::vector<NodeId> Definers = R.Code.definers();
  DenseMap<CrossingId, NodeId> LastWriters;
  for (const auto [Id, Definer] : zip(R.Crossings, Definers))
    if (Id != NotCrossing && Definer != NoNode)
      LastWriters[Id] = Definer;
  for (NodeId N = 0; N < R.Code.size(); ++N)
    for (const ValueId V : R.Code.Uses[N])
      if (Definers[V] == NoNode)
        if (const auto It = LastWriters.find(R.Crossings[V]);
            It != LastWriters.end())
          R.Code.Carried.push_back(
              {It->second, N, R.Code.Nodes[It->second].Latency});
}

/// Finds the copies into a fixed register, such as the one that mulx reads,
/// which several instructions could share.
static void markFixedCopies(RegionModel &R, const CodeRegion &CR) {
  for (NodeId N = R.Limits.Top; N < R.Limits.Bottom; ++N)
    if (const MachineInstr &MI = *CR.Code[N];
        MI.isCopy() && MI.getOperand(0).getReg().isPhysical() &&
        R.Code.Uses[N].size() == 1) {
      R.Code.Nodes[N].Fixes = R.Code.Uses[N].front();
      R.Code.Nodes[N].Slots = 0;
    }
}

void extractGraph(ExtractedFunction &Code, RegionId Id,
                  const SearchOptions &Search) {
  RegionModel &R = Code.Model.Regions[Id];
  const CodeRegion &CR = Code.Regions[Id];
  if (!R.Opcodes.empty())
    return;
  R.Fingerprint = fingerprintOf(CR.Code);
  for (const MachineInstr *MI : CR.Code)
    R.Opcodes.push_back(opcodeName(*MI));
  if (Search.OrdersMemoryExactly)
    R.Limits.Memory = mapMemory(CR, Code.Context.AA);
  addDependences(R, CR, Code.Context);
  if (Search.Core)
    applyMachineModel(*Search.Core, R);
  addValueEdges(R);
  addPlacements(R.Limits, CR, Code.Notes.Clusters);
  if (Code.Model.SeeksTime)
    markFixedCopies(R, CR);
  for (const MachineInstr *MI : CR.Code)
    R.Code.SourcePlaces.push_back(Code.Notes.SourcePlaces.lookup(MI));
  if (isWholeLoop(CR))
    addCarriedEdges(R);
  R.Limits.Fixed = constrainFixedRegisters(CR);
  if (!Search.Reassociates)
    return;
  std::vector<Accumulation> Sums = findAccumulations(CR);
  // The model has no value for a variable outside its banks.
  std::erase_if(Sums, [&](const Accumulation &Sum) {
    return (Sum.Seed != NoNode && R.Code.Defs[Sum.Seed].size() != 1) ||
           any_of(Sum.Links, [&](const Link &L) {
             return R.Code.Defs[L.Node].size() != 1;
           });
  });
  addAccumulations(R, Sums);
}

} // namespace optsched

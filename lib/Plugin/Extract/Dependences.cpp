//===- Dependences.cpp - What LLVM's scheduler knows of a region ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Extract/Extract.h"
#include "Host/Compat.h"
#include "Machine/CoreModel.h"
#include "Machine/Effects.h"
#include "Machine/X86Instructions.h"
#include "optsched/Support/Result.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
class GraphBuilder : public ScheduleDAGInstrs {
public:
  GraphBuilder(const MachineSchedContext &Context, const CodeRegion &CR)
      : ScheduleDAGInstrs(*Context.MF, Context.MLI) {
    // Tracking lanes clears the undef flags of subregister definitions.
    SmallVector<MachineOperand *> UndefDefs;
    for (MachineInstr *MI : CR.Code)
      for (MachineOperand &Def : MI->all_defs())
        if (Def.isUndef())
          UndefDefs.push_back(&Def);

    ScheduleDAGInstrs::startBlock(CR.Block);
    ScheduleDAGInstrs::enterRegion(CR.Block, CR.Code.front(), CR.End,
                                   CR.Code.size());
    buildSchedGraph(Context.AA, nullptr, nullptr, Context.LIS,
                    MRI.subRegLivenessEnabled());
    for (MachineOperand *Def : UndefDefs)
      Def->setIsUndef(true);
  }

  void schedule() override {}
};
} // namespace

static DependenceKind kindOf(const SDep &Dep) {
  switch (Dep.getKind()) {
  case SDep::Data:
    return DependenceKind::Data;
  case SDep::Anti:
    return DependenceKind::Anti;
  case SDep::Output:
    return DependenceKind::Output;
  case SDep::Order:
    break;
  }
  return DependenceKind::Other;
}

static bool reusesFixedRegister(const SDep &Dep,
                                const MachineRegisterInfo &MRI) {
  if (Dep.getKind() != SDep::Anti && Dep.getKind() != SDep::Output)
    return false;
  const Register Reg = Dep.getReg();
  return Reg.isPhysical() &&
         none_of(MRI.getTargetRegisterInfo()->regunits(Reg.asMCReg()),
                 [&](MCRegUnit Unit) { return MRI.isReservedRegUnit(Unit); });
}

static uint32_t latencyOf(const SDep &Dep, const SUnit &Reader, const Region &R,
                          const CoreModel &Core) {
  if (Dep.getKind() != SDep::Data)
    return Dep.getLatency();
  // The two chains keep their order, but neither waits for the other's flag.
  if (passesCarry(*Dep.getSUnit()->getInstr()) !=
          passesCarry(*Reader.getInstr()) &&
      Register(Dep.getReg()).isPhysical())
    return 0;
  const uint32_t Own = R.Nodes[Dep.getSUnit()->NodeNum].Latency;
  return Core.isCorrected() || !Own ||
                 (Core.isStrict() && Register(Dep.getReg()).isPhysical())
             ? Own + Core.addressLead(*Reader.getInstr(), Dep.getReg())
             : Dep.getLatency();
}

/// LLVM lets arithmetic pass a read of the status, and assembly that sets a
/// mode, unless floating point is strict.
static void addEnvironmentEdges(std::vector<Dependence> &Edges,
                                const CodeRegion &CR) {
  if (none_of(make_pointee_range(CR.Code), controlsEnvironment))
    return;
  NodeId Control = NoNode;
  SmallVector<NodeId> Since;
  for (NodeId N = 0; N < CR.Code.size(); ++N) {
    if (isSpeculatable(*CR.Code[N]))
      continue;
    if (Control != NoNode)
      Edges.push_back({Control, N, 0, DependenceKind::Other, false});
    if (!controlsEnvironment(*CR.Code[N])) {
      Since.push_back(N);
      continue;
    }
    for (const NodeId Above : std::exchange(Since, {}))
      Edges.push_back({Above, N, 0, DependenceKind::Other, false});
    Control = N;
  }
  llvm::sort(Edges);
}

/// From each link of a pair of chains to the next that carries in the same
/// flag.
static void addCarryEdges(std::vector<Dependence> &Edges,
                          const CodeRegion &CR) {
  if (none_of(make_pointee_range(CR.Code), passesCarry))
    return;
  std::array<NodeId, 2> Writers{NoNode, NoNode};
  for (NodeId N = 0; N < CR.Code.size(); ++N) {
    const MachineInstr &MI = *CR.Code[N];
    if (const NodeId Writer = Writers[passesCarry(MI)];
        Writer != NoNode && flagsOperand(MI, /*IsDef=*/false))
      Edges.push_back({Writer, N, 1, DependenceKind::Other, false});
    if (passesCarry(MI) || isAdcx(MI))
      Writers[passesCarry(MI)] = N;
    else if (flagsOperand(MI, /*IsDef=*/true))
      Writers = {N, N};
  }
  llvm::sort(Edges);
}

void addDependences(RegionModel &R, const CodeRegion &CR,
                    const MachineSchedContext &Context) {
  const GraphBuilder Builder(Context, CR);
  invariant(Builder.SUnits.size() == R.Code.size(),
            "LLVM's graph has a node for each instruction");
  CoreModel Core = CoreModel::allFor(*Context.MF).front();
  Core.describe(CR.Code, R.Code);
  for (const SUnit &Unit : Builder.SUnits) {
    for (const SDep &Dep : Unit.Preds)
      if (!Dep.getSUnit()->isBoundaryNode() &&
          !(R.Limits.Memory && Dep.getKind() == SDep::Order))
        R.Limits.Dependences.push_back({Dep.getSUnit()->NodeNum, Unit.NodeNum,
                                        latencyOf(Dep, Unit, R.Code, Core),
                                        kindOf(Dep),
                                        reusesFixedRegister(Dep, Builder.MRI)});
  }
  addEnvironmentEdges(R.Limits.Dependences, CR);
  addCarryEdges(R.Limits.Dependences, CR);
  if (!R.Limits.Memory)
    return;
  for (const auto &[From, To] : orderMemory(*R.Limits.Memory))
    R.Limits.Dependences.push_back(
        {From, To, CR.Code[From]->mayStore() && CR.Code[To]->mayLoad(),
         DependenceKind::Other, false});
  llvm::sort(R.Limits.Dependences);
}

} // namespace optsched

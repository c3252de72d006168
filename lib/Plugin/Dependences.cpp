//===- Dependences.cpp - LLVM's dependence graph as plain data ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Dependences.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace optsched {

namespace {
class GraphBuilder : public ScheduleDAGInstrs {
public:
  GraphBuilder(const MachineSchedContext &Context, const CodeRegion &Site)
      : ScheduleDAGInstrs(*Context.MF, Context.MLI) {
    // Tracking lanes clears the undef flags of subregister definitions.
    SmallVector<MachineOperand *> UndefDefs;
    for (MachineInstr *MI : Site.Code)
      for (MachineOperand &Def : MI->all_defs())
        if (Def.isUndef())
          UndefDefs.push_back(&Def);

    ScheduleDAGInstrs::startBlock(Site.Block);
    ScheduleDAGInstrs::enterRegion(Site.Block, Site.Code.front(), Site.End,
                                   Site.Code.size());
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

DependenceGraph buildDependences(const MachineSchedContext &Context,
                                 const CodeRegion &Site) {
  const GraphBuilder Builder(Context, Site);
  DependenceGraph Graph;
  for (const SUnit &Unit : Builder.SUnits) {
    Graph.Latencies.push_back(Unit.Latency);
    for (const SDep &Dep : Unit.Preds)
      if (!Dep.getSUnit()->isBoundaryNode())
        Graph.Edges.push_back({Dep.getSUnit()->NodeNum, Unit.NodeNum,
                               Dep.getLatency(), kindOf(Dep),
                               reusesFixedRegister(Dep, Builder.MRI)});
  }
  return Graph;
}

} // namespace optsched

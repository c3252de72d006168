//===- RegionTiming.cpp - How long a region's instructions take -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/CycleEstimate.h"
#include "optsched/Plugin/RegionBuilder.h"

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace optsched {

/// The resource that an instruction keeps busy for the largest share.
static const MCWriteProcResEntry *bottleneck(const MachineInstr &MI,
                                             const TargetSchedModel &Model) {
  const MCSchedClassDesc *Class = schedClassOf(MI, Model);
  if (!Class)
    return nullptr;
  const MCWriteProcResEntry *Busiest = nullptr;
  // A resource as wide as the issue width limits nothing.
  unsigned Most = Model.getMicroOpFactor();
  for (const MCWriteProcResEntry &Use :
       make_range(Model.getWriteProcResBegin(Class),
                  Model.getWriteProcResEnd(Class))) {
    const unsigned Share =
        Use.ReleaseAtCycle * Model.getResourceFactor(Use.ProcResourceIdx);
    if (Share > Most) {
      Most = Share;
      Busiest = &Use;
    }
  }
  return Busiest;
}

void addTiming(Region &R, const CodeRegion &Site,
               const DependenceGraph &Graph) {
  TargetSchedModel Model;
  Model.init(&Site.Block->getParent()->getSubtarget());
  R.Core.IssueWidth = std::clamp(Model.getIssueWidth(), 1U, MaxIssueWidth);
  if (!isInOrder(Model))
    R.Core.ReorderWindow =
        std::min(Model.getMicroOpBufferSize(), MaxReorderWindow);

  SmallVector<unsigned, MaxResources> Resources;
  for (auto [N, MI, Latency] : zip(R.Nodes, Site.Code, Graph.Latencies)) {
    N.MicroOps = saturateToByte(Model.getNumMicroOps(MI));
    N.Latency = MI->mayStore() ? 1 : saturateToByte(Latency);
    const MCWriteProcResEntry *Use = bottleneck(*MI, Model);
    if (!Use)
      continue;
    const size_t Index =
        find(Resources, Use->ProcResourceIdx) - Resources.begin();
    if (Index == MaxResources)
      continue;
    if (Index == Resources.size()) {
      Resources.push_back(Use->ProcResourceIdx);
      R.Core.ResourceUnits.push_back(saturateToByte(
          std::max(Model.getProcResource(Use->ProcResourceIdx)->NumUnits, 1U)));
    }
    N.Resource = Index;
    N.ResourceCycles = saturateToByte(Use->ReleaseAtCycle);
  }
}

void applyMachineModel(const MachineModel &Model, const Settings &Values,
                       const CodeRegion &Site, Region &R,
                       DependenceGraph &Graph) {
  const TargetInstrInfo &TII =
      *Site.Block->getParent()->getSubtarget().getInstrInfo();
  const bool ReplacesUnits = !Values.flag(Key::GenerateMachineModel);
  if (ReplacesUnits) {
    R.Core = {.IssueWidth = saturateToByte(Model.IssueRate),
              .ResourceUnits = {}};
    for (const MachineModel::IssueType &Type : Model.IssueTypes)
      R.Core.ResourceUnits.push_back(saturateToByte(Type.Slots));
  }
  for (auto [N, MI, Latency] : zip(R.Nodes, Site.Code, Graph.Latencies)) {
    const MachineModel::Instruction Entry =
        Model.lookup(TII.getName(MI->getOpcode()));
    Latency = N.Latency = saturateToByte(Entry.Latency);
    if (!ReplacesUnits)
      continue;
    N.MicroOps = Entry.BlocksCycle ? R.Core.IssueWidth : 1;
    N.Resource = Entry.Issue;
    N.ResourceCycles = Entry.Pipelined ? 1 : N.Latency;
  }
  for (Dependence &D : Graph.Edges) {
    if (D.Kind == DependenceKind::Other && Values.flag(Key::OrderDepsAsData))
      D.Kind = DependenceKind::Data;
    D.Latency = D.Kind == DependenceKind::Data     ? Graph.Latencies[D.From]
                : D.Kind == DependenceKind::Anti   ? Model.AntiLatency
                : D.Kind == DependenceKind::Output ? Model.OutputLatency
                                                   : Model.OtherLatency;
  }
}

} // namespace optsched

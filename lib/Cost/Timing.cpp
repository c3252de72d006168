//===- Timing.cpp - How long an order takes -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Timing.h"

namespace optsched {

static uint32_t slotTicks(const Machine &Core) {
  return (TicksPerCycle + Core.IssueWidth - 1) / Core.IssueWidth;
}

Demand demandOf(const Region &R, NodeId N, const Objective &Goal) {
  const Node &Info = R.Nodes[N];
  Demand Needs{Info.MicroOps * slotTicks(R.Core), MaxResources, 0,
               (std::max(Goal.latency(Info.Latency), 1U) - 1) * TicksPerCycle};
  if (Info.Resource != NoResource) {
    Needs.Resource = Info.Resource;
    Needs.Occupancy = Info.ResourceCycles * TicksPerCycle /
                      R.Core.ResourceUnits[Info.Resource];
  }
  return Needs;
}

uint32_t windowTicks(const Machine &Core, const Objective &Goal) {
  return std::min(Core.ReorderWindow, Goal.Lookahead) * slotTicks(Core);
}

static void runUp(const Region &R, const Order &Sequence, const Objective &Goal,
                  Timeline &Core, Timetable &Table) {
  const uint32_t Window = windowTicks(R.Core, Goal);
  // Until a node is placed, its entry holds when its successors release it.
  Table.Start = Table.Release;
  for (uint32_t I = R.size(); I-- > 0;) {
    const NodeId N = Sequence[I];
    uint64_t &Start = Table.Start[N];
    Table.Clock[I] = Core.Clock;
    Start = Core.issue(demandOf(R, N, Goal), Start, Window);
    for (const Edge &E : R.Preds[N])
      Table.Start[E.Other] =
          std::max(Table.Start[E.Other], Start + edgeTicks(E, Goal));
  }
}

static void runDown(const Region &R, const Order &Sequence,
                    const Objective &Goal, Timeline &Core, Timetable &Table) {
  const uint32_t Window = windowTicks(R.Core, Goal);
  for (uint32_t I = 0; I < R.size(); ++I) {
    const NodeId N = Sequence[I];
    uint64_t Ready = Table.Release[N];
    for (const Edge &E : R.Preds[N])
      Ready = std::max(Ready, Table.Start[E.Other] + edgeTicks(E, Goal));
    Table.Clock[I] = Core.Clock;
    Table.Start[N] = Core.issue(demandOf(R, N, Goal), Ready, Window);
  }
}

static Timetable timeOneWay(const Region &R, const Order &Sequence,
                            const Objective &Goal, bool Upwards) {
  const std::vector<uint64_t> Zeros(R.size());
  Timetable Table{Zeros, Zeros, Zeros};
  const bool Loops = isTimedAsLoop(R, Goal);
  for (NodeId N = 0; Upwards && !Loops && N < R.size(); ++N)
    Table.Release[N] = demandOf(R, N, Goal).Release;
  Timeline Core;
  const auto Run = Upwards ? runUp : runDown;
  Run(R, Sequence, Goal, Core, Table);
  Table.Length = Core.length();
  if (!Loops)
    return Table;

  for (const CarriedEdge &E : R.Carried) {
    uint64_t &Release = Table.Release[Upwards ? E.From : E.To];
    Release = std::max(Release, Table.Start[Upwards ? E.To : E.From] +
                                    Goal.latency(E.Latency) * TicksPerCycle);
  }
  const Timeline Before = Core;
  Run(R, Sequence, Goal, Core, Table);
  Table.Length =
      std::max(Core.Clock - Before.Clock, Core.length() - Before.length());
  return Table;
}

Timetable timeBottomUp(const Region &R, const Order &Sequence,
                       const Objective &Goal) {
  return timeOneWay(R, Sequence, Goal, /*Upwards=*/true);
}

Timetable timeTopDown(const Region &R, const Order &Sequence,
                      const Objective &Goal) {
  return timeOneWay(R, Sequence, Goal, /*Upwards=*/false);
}

std::vector<uint64_t> depths(const Region &R, const Objective &Goal) {
  std::vector<uint64_t> Depths(R.size());
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N])
      Depths[N] = std::max(Depths[N], Depths[E.Other] + edgeTicks(E, Goal));
  return Depths;
}

} // namespace optsched

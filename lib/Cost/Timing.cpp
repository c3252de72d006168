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

uint64_t Timeline::issue(const Demand &Needs, uint64_t Ready, uint32_t Window) {
  uint64_t &Free = ResourceFree[Needs.Resource];
  const uint64_t Start = std::max({Clock, Ready, Free});
  Clock = std::max(Clock + Window, Start) - Window;
  Free = std::max(Free, Clock) + Needs.Occupancy;
  Clock += Needs.Slots;
  LastStart = std::max(LastStart, Start);
  return Start - Start % TicksPerCycle;
}

Timetable timeBottomUp(const Region &R, const Order &Sequence,
                       const Objective &Goal) {
  Timetable Table{std::vector<uint64_t>(R.size()),
                  std::vector<uint64_t>(R.size())};
  const uint32_t Window = windowTicks(R.Core, Goal);
  Timeline Core;
  for (uint32_t I = R.size(); I-- > 0;) {
    const NodeId N = Sequence[I];
    const Demand Needs = demandOf(R, N, Goal);
    // Until a node is placed, its entry holds when its successors release it.
    uint64_t &Start = Table.Start[N];
    Table.Clock[I] = Core.Clock;
    Start = Core.issue(Needs, std::max<uint64_t>(Start, Needs.Release), Window);
    for (const Edge &E : R.Preds[N])
      Table.Start[E.Other] =
          std::max(Table.Start[E.Other], Start + edgeTicks(E, Goal));
  }
  Table.Length = Core.length();
  return Table;
}

Timetable timeTopDown(const Region &R, const Order &Sequence,
                      const Objective &Goal) {
  Timetable Table{std::vector<uint64_t>(R.size()), {}};
  const uint32_t Window = windowTicks(R.Core, Goal);
  Timeline Core;
  for (const NodeId N : Sequence) {
    uint64_t Ready = 0;
    for (const Edge &E : R.Preds[N])
      Ready = std::max(Ready, Table.Start[E.Other] + edgeTicks(E, Goal));
    Table.Clock.push_back(Core.Clock);
    Table.Start[N] = Core.issue(demandOf(R, N, Goal), Ready, Window);
  }
  Table.Length = Core.length();
  return Table;
}

std::vector<uint64_t> depths(const Region &R, const Objective &Goal) {
  std::vector<uint64_t> Depths(R.size());
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N])
      Depths[N] = std::max(Depths[N], Depths[E.Other] + edgeTicks(E, Goal));
  return Depths;
}

} // namespace optsched

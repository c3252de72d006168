//===- Timing.cpp - The time that an order takes --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Timing.h"

#include <bit>

namespace optsched {

static kernel::CoreLimits limitsOf(const Machine &Core, const Objective &Goal) {
  const int32_t Slot = (TicksPerCycle + Core.IssueWidth - 1) / Core.IssueWidth;
  const bool InOrder = Core.ReorderWindow == 0;
  return {.Window = std::min<int32_t>(
              (Core.ReorderWindow + Core.IssueWidth - 1) / Core.IssueWidth,
              kernel::MaxLead),
          .SchedulerSize =
              InOrder ? INT32_MAX
                      : std::max<int32_t>(
                            std::min(Core.SchedulerSize, Goal.Lookahead), 1),
          .LoadPorts = Core.LoadPorts,
          .StorePorts = Core.StorePorts,
          .SlotTicks = Slot,
          .ReloadTicks = Slot * (100 - Core.FoldedReloads) / 100,
          .LoadCycles = Core.LoadLatency[Goal.SpillBank],
          .ForwardCycles = Core.ForwardLatency[Goal.SpillBank]};
}

std::map<PortSet, int64_t> workByPorts(const Region &R) {
  std::map<PortSet, int64_t> Work;
  for (NodeId N = 0; N < R.size(); ++N)
    for (const MicroOp &Op : R.MicroOps[N])
      if (Op.Ports && !R.Nodes[N].IsCopy)
        Work[Op.Ports] += Op.Cycles;
  return Work;
}

/// Each set of ports must do the work of all micro-ops that are confined to it.
static int64_t busiestPorts(const Region &R) {
  std::map<PortSet, int64_t> Work = workByPorts(R);
  // Real cores have a dozen such sets. The limit is for forged regions.
  constexpr size_t MostSets = 64;
  while (Work.size() > MostSets)
    Work.erase(Work.begin());
  int64_t Most = 0;
  for (const auto &Own : Work) {
    PortSet Overlapping = Own.first;
    for (const auto &Other : Work)
      Overlapping |= Other.first & Own.first ? Other.first : 0;
    for (const PortSet Ports : {Own.first, Overlapping}) {
      int64_t Cycles = 0;
      for (const auto &[Set, Amount] : Work)
        Cycles += Set & ~Ports ? 0 : Amount;
      Most = std::max(Most, Cycles * TicksPerCycle / std::popcount(Ports));
    }
  }
  return Most;
}

TimedRegion::TimedRegion(const Region &R, const Objective &Goal)
    : R(R), Core(limitsOf(R.Core, Goal)), PortTicks(busiestPorts(R)) {
  const bool Loops = Goal.TimesLoops && !R.Carried.empty();
  std::vector<std::pair<uint32_t, Edge>> Waits;
  Waits.reserve(R.Preds.Items.size() + R.Carried.size());
  for (NodeId N = 0; N < R.size(); ++N) {
    const Node &Info = R.Nodes[N];
    const uint32_t Latency = Goal.latency(Info.Latency);
    Issues.push_back(Info.Slots * Core.SlotTicks | Latency << 16 |
                     uint32_t{Info.IssueRules} << 24);
    Tails.push_back(Loops ? 0 : std::max(Latency, 1U) - 1);
    SlotTicks += leastSlots(N);
    Accumulators = std::max<uint32_t>(Accumulators, Info.Accumulator);
    if (Info.Accumulator)
      Waits.push_back(
          {N, {R.size() + Info.Accumulator - 1, saturateToByte(Latency)}});
    for (const Edge &E : R.Preds[N])
      if (E.Waits)
        Waits.push_back(
            {N, {E.Other, saturateToByte(Goal.latency(E.Latency))}});
  }
  for (const CarriedEdge &E : Loops ? R.Carried : std::vector<CarriedEdge>())
    Waits.push_back({E.To, {E.From, saturateToByte(Goal.latency(E.Latency))}});
  Inputs = FlatLists<Edge>::group(R.size(), Waits);
  MicroOps.Starts = R.MicroOps.Starts;
  MicroOps.Items.reserve(R.MicroOps.Items.size());
  for (const MicroOp &Op : R.MicroOps.Items)
    MicroOps.Items.push_back(Op.Ports | Op.Cycles << 16 |
                             static_cast<uint32_t>(Op.Delay) << 24);
  constexpr uint32_t MostTurns = 8;
  if (Loops)
    Turns = !Core.Window
                ? 1
                : std::min(1 + 2 * Core.SchedulerSize / R.instructionCount(),
                           MostTurns);
  RelaxedQuarters = Loops && !Core.Window ? Goal.RelaxedQuarters : 0;
}

uint32_t TimedRegion::leastSlots(NodeId N) const {
  return R.Nodes[N].IsCopy ? 0 : Issues[N] & UINT16_MAX;
}

void TimedRegion::relax() {
  for (uint32_t &Issue : Issues)
    Issue &= ~uint32_t{kernel::InOrderBit};
}

std::vector<int32_t> TimedRegion::heights() const {
  std::vector<int32_t> Heights(Tails.begin(), Tails.end());
  for (NodeId N = size(); N-- > 0;)
    for (const Edge &E : Inputs[N])
      if (E.Other < N)
        Heights[E.Other] = std::max(Heights[E.Other], Heights[N] + E.Latency);
  return Heights;
}

std::vector<uint8_t> markNodes(const Region &R, const Order &Sequence,
                               const Objective &Goal, const SpillPlan &Plan) {
  std::vector<uint8_t> Marks(R.size());
  for (const Gap &G : Plan.Gaps)
    if (!G.IsKept && G.Below <= 2 * R.size())
      Marks[Sequence[G.Below / 2]] += kernel::OneReload;
  std::vector<bool> IsReadBelow(R.Values.size());
  ValueId Fixed = NoValue;
  for (uint32_t At = R.size(); At-- > 0;) {
    const NodeId N = Sequence[At];
    for (const ValueId V : R.Defs[N])
      if (!Plan.Misses.empty() && Plan.Misses[V] && Plan.Kinds[V] == FirstMiss)
        Marks[N] |= kernel::IsStored;
    if (const ValueId Own = R.Nodes[N].Fixes; Own != NoValue &&
                                              Goal.weightOf(R.Values[Own]) &&
                                              std::exchange(Fixed, Own) != Own)
      Marks[N] |= kernel::NeedsCopy;
    if (const ValueId Old = R.Nodes[N].Replaces;
        Old != NoValue && (IsReadBelow[Old] || R.Values[Old].LiveOut) &&
        Goal.weightOf(R.Values[Old]))
      Marks[N] |= kernel::NeedsCopy;
    for (const ValueId V : R.Uses[N]) {
      const LiveValue &Info = R.Values[V];
      if (R.Nodes[N].IsCopy && !IsReadBelow[V] && !Info.LiveOut &&
          Goal.weightOf(Info))
        Marks[N] |= kernel::IsElided;
      IsReadBelow[V] = true;
    }
  }
  return Marks;
}

void Simulation::run(std::span<const NodeId> Nodes) {
  kernel::Pipeline Own = Pipe;
  Own.Busy = Ring.data();
  for (const NodeId N : Nodes) {
    int32_t Ready = 0;
    for (const Edge &Input : Code->Inputs[N])
      Ready = std::max(Ready, arrival(Input, N));
    const std::span<const uint32_t> Ops = Code->MicroOps[N];
    Start[N] =
        kernel::runNode(&Own, &Code->Core, Ops.data(), Ops.data() + Ops.size(),
                        Code->Issues[N], Marks[N], Ready);
    if (const uint32_t Number = Code->R.Nodes[N].Accumulator)
      Start[Code->size() + Number - 1] = Start[N];
    Own.Finish = std::max(Own.Finish, Start[N] + Code->Tails[N]);
  }
  Pipe = Own;
}

void Simulation::runTurn(const Order &Sequence) {
  run(Sequence);
  std::ranges::fill(std::span(Start).subspan(Code->size()), 0);
}

uint64_t Simulation::time(const Order &Sequence) {
  for (uint32_t Turn = 0; Turn < Code->Turns; ++Turn)
    runTurn(Sequence);
  const kernel::Progress Warm = progress();
  for (uint32_t Turn = 0; Turn < std::max(Code->Turns, 1U); ++Turn)
    runTurn(Sequence);
  return Code->Turns ? kernel::timeOfTurn(Warm, progress(),
                                          static_cast<int32_t>(Code->Turns),
                                          Code->PortTicks)
                     : kernel::timeOfRun(&Code->Core, progress());
}

uint64_t leastTicks(const TimedRegion &Code) {
  if (Code.Turns)
    return std::max(Code.SlotTicks, Code.PortTicks);
  const int64_t Path = std::ranges::max(Code.heights());
  return kernel::timeOfRun(
      &Code.Core,
      {Code.SlotTicks, std::max({Code.SlotTicks, Path * TicksPerCycle,
                                 Code.PortTicks - TicksPerCycle})});
}

} // namespace optsched

//===- Estimate.cpp - The cycles that code should take --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Estimate.h"
#include "optsched/Cost/Timing.h"

namespace optsched {

/// About what is left to one of two threads that share a core.
constexpr int32_t CrowdedScheduler = 32;

static TimedRegion settling(const Region &R) {
  TimedRegion Code(R, {.TimesLoops = true});
  // This can afford to let a loop settle for longer than the search does.
  Code.Turns *= Code.Core.Window ? 2 : 1;
  return Code;
}

static double cyclesOf(const TimedRegion &Code, const Order &Sequence,
                       const std::vector<uint8_t> &Marks) {
  return static_cast<double>(Simulation(Code, Marks).time(Sequence)) /
         double{TicksPerCycle};
}

CycleTerms estimateCycles(const Region &R, const Order &Sequence,
                          const Objective &Goal) {
  const SpillPlan Plan =
      Goal.simulatesSpills() ? planSpills(R, Sequence, Goal) : SpillPlan();
  const std::vector<uint8_t> Marks = markNodes(R, Sequence, Goal, Plan);
  TimedRegion Code = settling(R);
  const double Alone = cyclesOf(Code, Sequence, Marks);
  if (!Code.Core.Window)
    return {Alone};
  Code.Core.SchedulerSize = std::min(Code.Core.SchedulerSize, CrowdedScheduler);
  double Slots = Plan.Instructions;
  for (NodeId N = 0; N < R.size(); ++N)
    Slots += (Marks[N] & kernel::IsElided ? 0 : R.Nodes[N].Slots) +
             ((Marks[N] & kernel::NeedsCopy) != 0);
  return {Alone, cyclesOf(Code, Sequence, Marks) - Alone, Slots};
}

CycleTerms idealCycles(const Region &R) {
  TimedRegion Code = settling(R);
  if (!Code.Core.Window)
    return {static_cast<double>(leastTicks(Code)) / double{TicksPerCycle}};
  std::vector<uint8_t> Marks(R.size());
  double Slots = 0;
  for (NodeId N = 0; N < R.size(); ++N) {
    Marks[N] = R.Nodes[N].IsCopy ? kernel::IsElided : 0;
    Slots += R.Nodes[N].IsCopy ? 0 : R.Nodes[N].Slots;
  }
  Code.Core.Window = kernel::MaxLead;
  Code.Core.SchedulerSize = INT32_MAX;
  return {cyclesOf(Code, R.incumbent(), Marks), 0, Slots};
}

} // namespace optsched

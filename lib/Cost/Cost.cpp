//===- Cost.cpp - What a search minimises ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Cost.h"
#include "optsched/Cost/Spills.h"
#include "optsched/Cost/Timing.h"

namespace optsched {

Status validate(const Objective &Goal) {
  if (Goal.GapCap > MaxGapCap || Goal.LatencyDivisor == 0 ||
      Goal.SpillBank >= MaxBanks || Goal.RelaxedQuarters > 4 ||
      std::max(Goal.Registers, Goal.Idle) > MaxSimulatedRegisters ||
      (Goal.simulatesSpills() && Goal.pricesPeaks()) ||
      std::ranges::max(Goal.Limits) > MaxBankRegisters ||
      std::max({Goal.PeakExcessWeight, Goal.BankPeaksWeight, Goal.ExcessWeight,
                Goal.PressureWeight, Goal.GapWeight, Goal.CycleWeight}) >
          MaxCostWeight)
    return fail("a limit or weight of the objective is out of range");
  return {};
}

uint64_t Measures::spillCost(const Objective &Goal) const {
  return Goal.PeakExcessWeight * PeakExcess + Goal.BankPeaksWeight * BankPeaks +
         Goal.ExcessWeight * Excess + Goal.PressureWeight * Pressure +
         Goal.GapWeight * Gaps + Spills;
}

namespace {
/// Where a value is live. Steps count from one, and step zero is the entry.
struct Span {
  uint32_t First = 0;
  uint32_t LastTouch = 0;
  bool IsRead = false;
};
} // namespace

/// Also sums the gaps, which come from the same walk.
static std::vector<PerBank> traceValues(const Region &R, const Order &Sequence,
                                        const Objective &Goal, uint64_t &Gaps) {
  const uint32_t Exit = R.size() + 1;
  std::vector<Span> Spans(R.Values.size());
  const auto Read = [&](ValueId V, uint32_t Step) {
    Gaps += std::min(Step - Spans[V].LastTouch, Goal.gapCapOf(R.Values[V]));
    Spans[V].LastTouch = Step;
    Spans[V].IsRead = true;
  };
  for (uint32_t Step = 1; Step < Exit; ++Step) {
    for (const ValueId V : R.Uses[Sequence[Step - 1]])
      Read(V, Step);
    for (const ValueId V : R.Defs[Sequence[Step - 1]])
      Spans[V].First = Spans[V].LastTouch = Step;
  }

  std::vector<PerBank> Profile(Exit + 1);
  for (size_t B = 0; B < R.Banks.size(); ++B)
    Profile[0][B] = R.Banks[B].LiveThrough;
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    const LiveValue &Info = R.Values[V];
    if (Info.LiveOut)
      Read(V, Exit);
    // An unread result still needs a register for one step.
    const uint32_t End = Spans[V].LastTouch + !Spans[V].IsRead;
    Profile[Spans[V].First][Info.Bank] += Goal.weightOf(Info);
    Profile[End][Info.Bank] -= Goal.weightOf(Info);
  }
  for (uint32_t Step = 1; Step < Exit; ++Step)
    for (uint32_t B = 0; B < MaxBanks; ++B)
      Profile[Step][B] += Profile[Step - 1][B];
  Profile.pop_back();
  Profile.erase(Profile.begin());
  return Profile;
}

std::vector<PerBank> pressureProfile(const Region &R, const Order &Sequence,
                                     const Objective &Goal) {
  uint64_t Gaps = 0;
  return traceValues(R, Sequence, Goal, Gaps);
}

Measures measurePressure(const Region &R, const Order &Sequence,
                         const Objective &Goal) {
  const auto ExcessOf = [&](const PerBank &Live) {
    uint64_t Excess = 0;
    for (uint32_t B = 0; B < MaxBanks; ++B)
      Excess += Live[B] - std::min(Live[B], Goal.Limits[B]);
    return Excess;
  };
  Measures M;
  for (const PerBank &Live : traceValues(R, Sequence, Goal, M.Gaps)) {
    M.Excess += ExcessOf(Live);
    M.PeakExcess = std::max(M.PeakExcess, ExcessOf(Live));
    raisePeak(M.Peak, Live);
    for (uint32_t B = 0; B < MaxBanks; ++B)
      M.Pressure += Goal.isScarce(B) ? Live[B] : 0;
  }
  M.BankPeaks = ExcessOf(M.Peak);
  return M;
}

Measures measure(const Region &R, const Order &Sequence,
                 const Objective &Goal) {
  Measures M = measurePressure(R, Sequence, Goal);
  const SpillPlan Plan =
      Goal.simulatesSpills() ? planSpills(R, Sequence, Goal) : SpillPlan();
  TimedRegion Code(R, Goal);
  Simulation Run(Code, markNodes(R, Sequence, Goal, Plan));
  M.Ticks = Run.time(Sequence);
  if (const uint32_t Share = Code.RelaxedQuarters) {
    Code.relax();
    M.Ticks = ((4 - Share) * M.Ticks + Share * Run.time(Sequence)) / 4;
  }
  M.Spills = Plan.Price;
  for (const uint8_t Marks : Run.Marks)
    if (Marks & kernel::NeedsCopy)
      M.Spills += Goal.MissPrices[LaterMiss];
  return M;
}

Measures lowerBounds(const Region &R, const Objective &Goal) {
  Measures M;
  M.Ticks = leastTicks(TimedRegion(R, Goal));

  // What is live at every step, and what is live at the last.
  PerBank Always{};
  for (size_t B = 0; B < R.Banks.size(); ++B)
    Always[B] = R.Banks[B].LiveThrough;
  M.Peak = Always;
  const std::vector<NodeId> Definers = R.definers();
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    const LiveValue &Info = R.Values[V];
    const uint32_t Weight = Goal.weightOf(Info);
    if (Info.LiveOut) {
      M.Peak[Info.Bank] += Weight;
      M.Gaps += Goal.gapCapOf(Info) != 0;
    }
    if (Definers[V] != NoNode)
      M.Pressure += Goal.isScarce(Info.Bank) ? Weight : 0;
    else if (Info.LiveOut)
      Always[Info.Bank] += Weight;
  }
  for (const ValueId V : R.Uses.Items)
    M.Gaps += Goal.gapCapOf(R.Values[V]) != 0;

  for (uint32_t B = 0; B < MaxBanks; ++B) {
    const auto Above = [&](uint32_t Live) -> uint64_t {
      return Live - std::min(Live, Goal.Limits[B]);
    };
    M.PeakExcess += Above(M.Peak[B]);
    M.Excess += Above(M.Peak[B]) + Above(Always[B]) * (R.size() - 1);
    M.Pressure += Goal.isScarce(B) ? uint64_t{Always[B]} * R.size() : 0;
  }
  M.BankPeaks = M.PeakExcess;
  return M;
}

} // namespace optsched

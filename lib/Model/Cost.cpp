//===- Cost.cpp - What a search minimises ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/Cost.h"
#include "optsched/Model/Timing.h"

namespace optsched {

Status validate(const Objective &Goal) {
  if (Goal.GapCap > MaxGapCap || Goal.LatencyDivisor == 0 ||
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
         Goal.GapWeight * Gaps;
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
    const Value &Info = R.Values[V];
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
    for (uint32_t B = 0; B < MaxBanks; ++B) {
      M.Peak[B] = std::max(M.Peak[B], Live[B]);
      M.Pressure += Goal.isScarce(B) ? Live[B] : 0;
    }
  }
  M.BankPeaks = ExcessOf(M.Peak);
  return M;
}

Measures measure(const Region &R, const Order &Sequence,
                 const Objective &Goal) {
  Measures M = measurePressure(R, Sequence, Goal);
  M.Ticks = timeBottomUp(R, Sequence, Goal).Length;
  return M;
}

} // namespace optsched

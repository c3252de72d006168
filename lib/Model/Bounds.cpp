//===- Bounds.cpp - What no order can beat --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/Bounds.h"
#include "optsched/Model/Timing.h"

namespace optsched {

/// The critical path, the issue slots, and each resource's work.
static uint64_t boundTicks(const Region &R, const Objective &Goal) {
  const std::vector<uint64_t> Depths = depths(R, Goal);
  std::array<uint64_t, MaxResources + 1> Work{};
  std::array<uint64_t, MaxResources + 1> Longest{};
  uint64_t Slots = 0;
  uint64_t Bound = 0;
  for (NodeId N = 0; N < R.size(); ++N) {
    const Demand Needs = demandOf(R, N, Goal);
    Slots += Needs.Slots;
    Work[Needs.Resource] += Needs.Occupancy;
    Longest[Needs.Resource] =
        std::max<uint64_t>(Longest[Needs.Resource], Needs.Occupancy);
    Bound = std::max(Bound, Depths[N] + Needs.Release);
  }
  for (uint32_t I = 0; I < MaxResources; ++I)
    Bound = std::max(Bound, Work[I] - Longest[I]);
  return std::max(Bound, Slots);
}

Measures lowerBounds(const Region &R, const Objective &Goal) {
  Measures M;
  M.Ticks = boundTicks(R, Goal);

  // What is live at every step, and what is live at the last.
  PerBank Always{};
  for (size_t B = 0; B < R.Banks.size(); ++B)
    Always[B] = R.Banks[B].LiveThrough;
  M.Peak = Always;
  const std::vector<NodeId> Definers = R.definers();
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    const Value &Info = R.Values[V];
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

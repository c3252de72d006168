//===- Spills.cpp - What an order would spill -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Spills.h"
#include "optsched/Search/Kernel/RegisterFile.h"

namespace optsched {

using namespace kernel;

static_assert(MaxSimulatedRegisters == MaxFileRegisters);

bool needsWideFile(const Region &R, const Objective &Goal) {
  return Goal.Registers > MaxFileRegisters / 2 ||
         std::ranges::any_of(R.Values, [&](const LiveValue &V) {
           return Goal.simulatedWeightOf(V) > 1;
         });
}

SpillPlan planSpills(const Region &R, const Order &Sequence,
                     const Objective &Goal) {
  const uint32_t Exit = 2 * R.size() + 1;
  const std::vector<NodeId> Definers = R.definers();
  SpillPlan Plan{.Misses = std::vector<uint32_t>(R.Values.size())};
  Plan.Gaps.reserve(R.Uses.Items.size() + R.Values.size());
  // The time of each value's latest touch, or zero while it is not live.
  std::vector<uint32_t> Below;
  for (const LiveValue &V : R.Values) {
    Plan.Kinds.push_back(missKindOf(V, Definers[Below.size()] == NoNode));
    Below.push_back(V.LiveOut ? Exit : 0);
  }
  const auto AgeOf = [&](uint32_t Then, uint32_t Now) {
    return Then ? std::min<uint32_t>(Then - Now, MaxAge) : MaxAge + 1;
  };
  const auto CloseGap = [&](ValueId V, uint32_t Time, bool IsKept) {
    Plan.Gaps.push_back({V, Time, Below[V], IsKept});
    if (IsKept)
      return;
    const uint32_t Others = Plan.Misses[V]++;
    const bool IsStored = Plan.Kinds[V] == FirstMiss && !Others;
    Plan.Price += missPrice(Goal, R.Values[V], Plan.Kinds[V], Others);
    // What a gap at either end needs there lies in another region.
    if (!R.Values[V].Rematerializable)
      Plan.Instructions += (IsStored && Time > 0) + (Below[V] < Exit);
  };

  RegisterFile File;
  startFile(&File, WideFile, Goal.Registers);
  for (uint32_t Time = Exit - 1; Time > 0; --Time) {
    tick(&File, WideFile);
    for (const ValueId V :
         (Time % 2 ? R.Uses : R.Defs)[Sequence[(Time - 1) / 2]]) {
      const uint32_t Count = Goal.simulatedWeightOf(R.Values[V]);
      if (!Count)
        continue;
      const bool IsKept =
          touchValue(&File, WideFile, Count, AgeOf(Below[V], Time));
      if (Below[V])
        CloseGap(V, Time, IsKept);
      Below[V] = Time;
    }
  }
  tick(&File, WideFile);
  for (ValueId V = 0; V < R.Values.size(); ++V)
    if (const uint32_t Count = Goal.simulatedWeightOf(R.Values[V]);
        Count && Definers[V] == NoNode)
      CloseGap(V, 0, takeIfFree(&File, WideFile, Count, AgeOf(Below[V], 0)));
  Plan.Spare = takeSpare(&File, WideFile, Goal.Idle, AgeOf(Exit, 0));
  Plan.Price += uint64_t{Goal.IdlePrice} * (Goal.Idle - Plan.Spare);
  return Plan;
}

} // namespace optsched

//===- Shortlist.cpp - Where effort would pay -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/Shortlist.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Support/Result.h"

namespace optsched {

Shortlist::Shortlist(const FunctionModel &F, const Options &Opts)
    : Endings(F.Regions.size()) {
  for (RegionId Id = 0; Id < F.Regions.size(); ++Id) {
    if (!Opts.Regions.TakesAll && !Opts.Regions.takes(F.regionName(Id)))
      end(Id, Outcome::NotSelected);
    if (F.Regions[Id].Code.size() > Opts.MaxRegionSize)
      end(Id, Outcome::TooLarge);
    if (F.Regions[Id].IsPinned)
      end(Id, Outcome::Pinned);
  }
}

std::vector<RegionId> Shortlist::regions() const {
  std::vector<RegionId> Open;
  for (RegionId Id = 0; Id < Endings.size(); ++Id)
    if (!Endings[Id])
      Open.push_back(Id);
  return Open;
}

Outcome Shortlist::furthest() const {
  invariant(empty(), "every region has an outcome");
  if (std::ranges::count(Endings, Outcome::Applied))
    return Outcome::Applied;
  return Endings.empty() ? Outcome::NothingToGain : *std::ranges::max(Endings);
}

/// Whether the peak is near the budget, and above what the two ends need
/// anyway.
static bool isTight(const FunctionModel &F, const RegionModel &R,
                    const PerBank &Budget, bool FewerRegistersPay) {
  if (traitsOf(F.Core).ModelsSpills && crowdedBanks(R))
    return true;
  for (size_t B = 0; B < F.Banks.size(); ++B) {
    const Bank &Registers = R.Code.Banks[B];
    const uint32_t Peak = R.Peak[B];
    const bool Costs = FewerRegistersPay || Peak > Registers.FreeLimit ||
                       Peak + 1 >= Registers.Limit;
    if (!Costs || Peak + (FewerRegistersPay ? 8 : 3) <= Budget[B])
      continue;
    const std::vector<PerBank> Profile =
        pressureProfile(R.Code, R.Code.incumbent(), plainObjective(F));
    if (Peak > std::max(Profile.front()[B], Profile.back()[B]) ||
        Peak > uint32_t{Registers.Limit} + Registers.LiveThrough)
      return true;
  }
  return false;
}

Shortlist keepPromising(Shortlist Open, const FunctionModel &F,
                        const TargetModel &Target, const Baseline &Stock,
                        const Options &Opts, EffortLevel Level) {
  if (Opts.searchesAll(F.Core)) {
    for (const RegionId Id : Open.regions())
      if (Opts.Search.NeedsExcess &&
          std::ranges::equal(F.Regions[Id].Peak, plainObjective(F).Limits,
                             std::less_equal()))
        Open.end(Id, Outcome::NothingToGain);
    return Open;
  }

  const EffortRow &Least = rowOf(Level);
  const PerBank Budget = Target.budget(F, Stock, 1);
  // The allocator may spill although the live registers would fit.
  const bool FewerRegistersPay =
      Target.gainsFromFewerRegisters(F, Stock) ||
      (traitsOf(F.Core).HasOccupancy && Stock && Stock->Spills);
  double Covered = 0;
  double Total = 0;
  for (RegionId Id = 0; Id < F.Regions.size(); ++Id) {
    const RegionModel &R = F.Regions[Id];
    const uint32_t Size = R.Code.size();
    const bool IsHot =
        R.IsPipelined ||
        (R.Share >= Least.HotShare &&
         (Size >= Least.HotSize[F.Core] || (F.SeeksTime && R.HasLoopCopies)));
    if (!Open.outcomeOf(Id) && !IsHot &&
        (Size < Least.TightSize[F.Core] ||
         (F.SeeksTime && R.Share < Least.HotShare / 10) ||
         !isTight(F, R, Budget, FewerRegistersPay)))
      Open.end(Id, Outcome::NothingToGain);
    Total += Size;
    Covered += Open.outcomeOf(Id) ? 0 : Size;
  }
  if (Covered < Total * Least.Coverage[F.Core] && !F.isPipelined())
    Open.endAll(Outcome::GainTooSmall);
  return Open;
}

void keepImprovable(Shortlist &Open, const FunctionModel &F,
                    const Options &Opts, EffortLevel Level) {
  if (!F.SeeksTime || Opts.searchesAll(F.Core) || F.isPipelined())
    return;
  const double Least = rowOf(Level).PossibleGain;
  double Sum = 0;
  for (const RegionId Id : Open.regions()) {
    const RegionModel &R = F.Regions[Id];
    const double Gain = possibleGain(F, R);
    if (Gain < R.Share * Least / 3 && !crowdedBanks(R))
      Open.end(Id, Outcome::AtBound);
    else
      Sum += Gain;
  }
  if (Sum < Least)
    Open.endAll(Outcome::GainTooSmall);
}

} // namespace optsched

//===- Prediction.cpp - Judging candidates by the model alone -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Prediction.h"

using namespace llvm;

namespace optsched {

namespace {
/// What the model expects of a whole candidate.
struct Forecast {
  PerBank Peak{};
  /// Summed over regions: how far each one's peak falls while that still
  /// counts.
  double RegistersSaved = 0;
  /// As a share of the function's cycles.
  double CyclesSaved = 0;
};
} // namespace

static Measures measureOrder(const FunctionWork &Work, const RegionWork &Part,
                             uint8_t Number) {
  Objective Goal = plainObjective(Work);
  Goal.ScarceBanks = UINT8_MAX;
  return measure(Part.Code, Part.Orders[Number], Goal);
}

static Forecast forecast(const FunctionWork &Work, const Choice &Orders) {
  Forecast Expected;
  for (const auto [Part, Number] : zip(Work.Regions, Orders)) {
    PerBank Peak = Part.Peak;
    if (Number) {
      const Measures Old = measureOrder(Work, Part, 0);
      const Measures New = measureOrder(Work, Part, Number);
      Peak = New.Peak;
      for (const auto [Registers, Was, Is] :
           zip(Part.Code.Banks, Old.Peak, New.Peak))
        Expected.RegistersSaved += std::max<double>(Was, Registers.FreeLimit) -
                                   std::max<double>(Is, Registers.FreeLimit);
      // Where spills remain, each long gap closed is about one reload.
      if (Old.Excess > Part.Code.size() && New.Gaps < Old.Gaps)
        Expected.RegistersSaved +=
            static_cast<double>(Old.Gaps - New.Gaps) / 64;
      Expected.CyclesSaved +=
          Part.Share * (1 - static_cast<double>(New.Ticks) /
                                static_cast<double>(Old.Ticks + 1));
    }
    for (auto [Most, Here] : zip(Expected.Peak, Peak))
      Most = std::max(Most, Here);
  }
  return Expected;
}

void dropWeakCandidates(FunctionWork &Work) {
  double Size = 0;
  for (const RegionWork &Part : Work.Regions)
    Size += Part.Code.size();
  const bool IsFast =
      Work.Level == EffortLevel::Fast && !usesNamedCost(Work.Values, Work.Core);
  std::erase_if(Work.Candidates, [&](const Choice &Orders) {
    if (!IsFast && !Work.Occupancy)
      return false;
    const Forecast Expected = forecast(Work, Orders);
    if (Expected.CyclesSaved >= (IsFast ? 0.03 : 0.02))
      return false;
    if (!Work.Occupancy)
      return Expected.RegistersSaved < std::max(1.0, Size / 400);
    const bool Spills = Work.Before && Work.Before->weightedSpills() > 0;
    return !Spills && (Work.Occupancy->waves(Expected.Peak) <= Work.Waves ||
                       llvm::all_of(Orders, std::logical_not()));
  });
}

Choice chooseByModel(const FunctionWork &Work) {
  Choice Orders = Work.Candidates.front();
  if (Work.Occupancy) {
    PerBank Peak = forecast(Work, Orders).Peak;
    Peak[VgprBank] += 2;
    const bool Raises =
        Work.Occupancy->waves(Peak) > Work.Waves &&
        Peak[SgprBank] <= std::max<uint32_t>(Work.Peak[SgprBank], 64);
    return Raises ? Orders : Choice(Orders.size());
  }
  for (auto [Part, Number] : zip(Work.Regions, Orders)) {
    if (!Number)
      continue;
    const Measures Old = measureOrder(Work, Part, 0);
    const Measures New = measureOrder(Work, Part, Number);
    if (2 * New.Excess >= Old.Excess || New.PeakExcess + 2 > Old.PeakExcess ||
        New.cycles() > Old.cycles() + (Old.PeakExcess - New.PeakExcess))
      Number = 0;
  }
  return Orders;
}

} // namespace optsched

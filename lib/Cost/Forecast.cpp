//===- Forecast.cpp - What the model expects of a schedule ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Forecast.h"
#include "optsched/Cost/Estimate.h"
#include "optsched/Cost/Spills.h"

namespace optsched {

Objective plainObjective(const FunctionModel &F) {
  Objective Goal{.ScarceBanks = UINT8_MAX,
                 .SkipRematerializable = traitsOf(F.Core).ModelsSpills};
  std::ranges::transform(F.Banks, Goal.Limits.begin(), &Bank::Limit);
  return Goal;
}

/// Prices each spill instruction and idle register at one, and sums the banks.
static SpillPlan countSpills(const FunctionModel &F, const Region &R,
                             const Order &Sequence) {
  SpillPlan Sum;
  for (size_t B = 0; B < R.Banks.size() && traitsOf(F.Core).ModelsSpills; ++B) {
    const Bank &Registers = R.Banks[B];
    if (std::ranges::find(R.Values, B, &LiveValue::Bank) == R.Values.end())
      continue;
    const SpillPlan Own = planSpills(
        R, Sequence,
        {.SpillBank = saturateToByte(B),
         .Registers = saturateToByte(
             std::min<uint32_t>(Registers.Limit, MaxSimulatedRegisters)),
         .MissPrices = {2, 1, 1},
         .Idle = saturateToByte(Registers.LiveThrough + Registers.Limit -
                                Registers.FreeLimit),
         .IdlePrice = 1});
    Sum.Instructions += Own.Instructions;
    Sum.Price += Own.Price;
  }
  return Sum;
}

/// The saves for the caller in the region's block, if its peak is \p Own.
static uint32_t countSaves(const FunctionModel &F, const RegionModel &R,
                           const PerBank &Own) {
  uint32_t Saves = 0;
  for (size_t B = 0; B < F.Banks.size(); ++B) {
    const Bank &Registers = F.Banks[B];
    const uint32_t Used = std::clamp<uint32_t>(
        R.Peak[B] < F.Peak[B] ? std::max(Own[B], F.Peak[B]) : Own[B],
        Registers.FreeLimit, Registers.Limit);
    Saves +=
        ((Used - Registers.FreeLimit) * F.Blocks[R.Block].SavesPerPair + 1) / 2;
  }
  return Saves;
}

uint32_t expectedSpills(const FunctionModel &F, const RegionModel &R,
                        const Order &Sequence) {
  return countSpills(F, R.Code, Sequence).Instructions +
         countSaves(F, R,
                    measurePressure(R.Code, Sequence, plainObjective(F)).Peak);
}

PerBank alignmentLoss(const Region &R) {
  PerBank Widest{};
  PerBank Narrowest;
  Narrowest.fill(MaxValueWeight);
  for (const LiveValue &V : R.Values) {
    Widest[V.Bank] = std::max<uint32_t>(Widest[V.Bank], V.Weight);
    Narrowest[V.Bank] = std::min<uint32_t>(Narrowest[V.Bank], V.Weight);
  }
  for (uint32_t B = 0; B < MaxBanks; ++B)
    Widest[B] -= std::min(Widest[B], Narrowest[B]);
  return Widest;
}

uint8_t crowdedBanks(const RegionModel &R) {
  const PerBank Lost = alignmentLoss(R.Code);
  uint8_t Crowded = 0;
  for (size_t B = 0; B < R.Code.Banks.size(); ++B)
    if (const Bank &Registers = R.Code.Banks[B];
        Registers.Limit && R.Peak[B] + Lost[B] >= Registers.Limit &&
        R.Peak[B] >= Registers.LiveThrough + Registers.Limit / 2U)
      Crowded |= 1 << B;
  return Crowded;
}

bool needsAlignedFrame(const FunctionModel &F, const RegionModel &R,
                       const Order &Sequence) {
  constexpr double HotShare = 0.02;
  return F.UnalignedBank && R.Share >= HotShare &&
         measurePressure(R.Code, Sequence, plainObjective(F))
                 .Peak[*F.UnalignedBank] > F.Banks[*F.UnalignedBank].Limit;
}

/// Left to itself, the allocator spills more than the model does, and into
/// slots that may not be aligned.
static double gainFromGuidance(const FunctionModel &F, const RegionModel &R) {
  constexpr double SpillsBeyondModel = 0.5;
  return R.Share * SpillsBeyondModel *
         countSpills(F, R.Code, R.Code.incumbent()).Instructions /
         R.Code.size();
}

double expectedCycles(const FunctionModel &F, const RegionModel &R,
                      const Order &Sequence) {
  Objective Goal = plainObjective(F);
  const PerBank Peak = measurePressure(R.Code, Sequence, Goal).Peak;
  uint32_t GreatestLack = 0;
  for (size_t B = 0; B < F.Banks.size() && traitsOf(F.Core).ModelsSpills; ++B)
    if (const uint32_t Limit = F.Banks[B].Limit;
        Peak[B] > Limit + GreatestLack) {
      GreatestLack = Peak[B] - Limit;
      Goal.SpillBank = B;
      Goal.Registers = std::min(Limit, MaxSimulatedRegisters);
    }
  return estimateCycles(R.Code, Sequence, Goal).cycles() +
         countSaves(F, R, Peak);
}

double possibleGain(const FunctionModel &F, const RegionModel &R) {
  const double Ideal =
      idealCycles(R.Unchained ? R.Unchained->Code : R.Code).cycles();
  return R.Share *
             (1 - Ideal / std::max(expectedCycles(F, R, R.Code.incumbent()),
                                   Ideal + 1e-9)) +
         gainFromGuidance(F, R);
}

Forecast forecast(const FunctionModel &F, const Schedule &Edits) {
  const Objective Goal = plainObjective(F);
  Forecast Expected;
  for (RegionId Id = 0; Id < F.Regions.size(); ++Id) {
    const RegionModel &R = F.Regions[Id];
    const Reorder *Edit = Edits.find(Id);
    if (!Edit) {
      raisePeak(Expected.Peak, R.Peak);
      continue;
    }
    const RegionModel &Form = Edit->modelIn(R);
    raisePeak(Expected.Peak,
              measurePressure(Form.Code, Edit->Sequence, Goal).Peak);
    const SpillPlan Before = countSpills(F, R.Code, R.Code.incumbent());
    if (Edit->GuidedBanks || Edit->AlignsFrame)
      Expected.CyclesSaved += gainFromGuidance(F, R) / 2;
    if (Edit->Sequence == R.Code.incumbent())
      continue;
    Expected.SpillsSaved +=
        static_cast<double>(Before.Price) -
        static_cast<double>(countSpills(F, Form.Code, Edit->Sequence).Price);
    Expected.CyclesSaved +=
        R.Share * (1 - expectedCycles(F, Form, Edit->Sequence) /
                           (expectedCycles(F, R, R.Code.incumbent()) + 1e-9));
  }
  return Expected;
}

} // namespace optsched

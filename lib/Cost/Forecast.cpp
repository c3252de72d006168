//===- Forecast.cpp - What the model expects of a schedule ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Forecast.h"
#include "optsched/Cost/Spills.h"

namespace optsched {

Objective plainObjective(const FunctionModel &F) {
  Objective Goal{.ScarceBanks = UINT8_MAX,
                 .SkipRematerializable = F.Core != CoreKind::Amdgpu};
  std::ranges::transform(F.Banks, Goal.Limits.begin(), &Bank::Limit);
  return Goal;
}

/// Prices each spill instruction at one.
static SpillPlan countSpills(const FunctionModel &F, const Region &R,
                             const Order &Sequence) {
  Objective Goal{
      .SkipRematerializable = true, .MissPrices = {2, 1, 1}, .IdlePrice = 1};
  for (size_t B = 0; B < R.Banks.size() && F.Core != CoreKind::Amdgpu; ++B) {
    const Bank &Registers = R.Banks[B];
    Goal.Registers[B] =
        std::min<uint32_t>(Registers.Limit, MaxSimulatedRegisters);
    Goal.Idle[B] =
        Registers.LiveThrough + Registers.Limit - Registers.FreeLimit;
  }
  return planSpills(R, Sequence, Goal);
}

uint32_t expectedSpills(const FunctionModel &F, const Region &R,
                        const Order &Sequence) {
  return countSpills(F, R, Sequence).Instructions;
}

bool fillsRegisters(const RegionModel &R) {
  for (size_t B = 0; B < R.Code.Banks.size(); ++B)
    if (const Bank &Registers = R.Code.Banks[B];
        Registers.Limit &&
        R.Peak[B] >= uint32_t{Registers.Limit} + Registers.LiveThrough)
      return true;
  return false;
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
    const Measures Old = measure(R.Code, R.Code.incumbent(), Goal);
    const Measures New = measure(R.Code, Edit->Sequence, Goal);
    raisePeak(Expected.Peak, New.Peak);
    const SpillPlan Before = countSpills(F, R.Code, R.Code.incumbent());
    Expected.IsInDoubt |= Before.Instructions == 0 && fillsRegisters(R);
    Expected.SpillsSaved +=
        static_cast<double>(Before.Price) -
        static_cast<double>(countSpills(F, R.Code, Edit->Sequence).Price);
    Expected.CyclesSaved +=
        R.Share * (1 - static_cast<double>(New.Ticks) /
                           static_cast<double>(Old.Ticks + 1));
  }
  return Expected;
}

} // namespace optsched

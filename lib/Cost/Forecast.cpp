//===- Forecast.cpp - What the model expects of a schedule ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Forecast.h"

namespace optsched {

Objective plainObjective(const FunctionModel &F) {
  Objective Goal{.ScarceBanks = UINT8_MAX,
                 .SkipRematerializable = F.Core != CoreKind::Amdgpu};
  std::ranges::transform(F.Banks, Goal.Limits.begin(), &Bank::Limit);
  return Goal;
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
    for (size_t B = 0; B < F.Banks.size(); ++B)
      Expected.RegistersSaved +=
          std::max<double>(Old.Peak[B], F.Banks[B].FreeLimit) -
          std::max<double>(New.Peak[B], F.Banks[B].FreeLimit);
    // Where spills remain, each long gap closed is about one reload.
    if (Old.Excess > R.Code.size() && New.Gaps < Old.Gaps)
      Expected.RegistersSaved += static_cast<double>(Old.Gaps - New.Gaps) / 64;
    Expected.CyclesSaved +=
        R.Share * (1 - static_cast<double>(New.Ticks) /
                           static_cast<double>(Old.Ticks + 1));
  }
  return Expected;
}

} // namespace optsched

//===- SearchPlan.cpp - The searches within one pass ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Spills.h"
#include "optsched/Plan/Planner.h"

namespace optsched {

namespace {
/// Temperatures are in hundredths of a reload, or of a cycle.
struct Budget {
  /// Ants alone on wide windows, to find a better overall shape.
  Stage Ants;
  /// Sweeps of annealing over the whole region, on the host.
  uint16_t Sweeps;
  /// Ants and local search on windows, with many lanes for each.
  Stage Colonies;
  /// Partial orders for exact search, for each node.
  uint32_t ExactPerNode;
};
} // namespace

// clang-format off
// Columns: window, rounds, iterations, patience, groups, ants in a group,
// chains, steps, moves in a step, temperature, scales, cools once.
constexpr Budget Budgets[] = {
    {{160, 1,  1, 1,  1,  8},  12, {0, 0}, 8},
    {{160, 2,  4, 1, 24, 32},   4,
     {128, 10, 2, 2, 48, 32, 32,  8, 1, 20, 2, true}, 8},
    {{160, 2,  3, 1,  2, 32}, 120, {0, 0}, 100},
    {{256, 4, 12, 3, 16, 32}, 160,
     {192, 32, 3, 3, 48, 32, 32, 16, 1, 20, 3, true}, 2000}};

/// The annealer prices no peaks, so windows do its work for such costs.
constexpr Stage InsteadOfSweeps{48, 1, 1, 0, 1, 4, 1, 6, 24, 30};
// clang-format on
constexpr uint16_t SweepTemperature = 20;

static void planLists(SearchPass &P, PassRole Role, const PassOptions &Wanted) {
  if (!Wanted.ListKeys.empty()) {
    P.Lists.push_back({Wanted.ListKeys, Wanted.Mode});
    return;
  }
  if (P.Goal.CycleWeight)
    P.Lists.push_back({{Priority::Position}, Wanted.Mode});
  if (Role != PassRole::Later) {
    P.Lists.push_back({{Priority::LastUses}, ListMode::Stalling});
    P.TryDemandOrder = true;
  }
}

static Stage withAntOptions(Stage S, const PassOptions &Wanted, uint32_t Size) {
  if (const uint32_t Ants = Wanted.AntCounts[Size > 100]) {
    S.AntsPerGroup = std::min(Ants, Ants > 32768 ? 256U : 32U);
    S.Groups = (Ants + S.AntsPerGroup - 1) / S.AntsPerGroup;
  }
  if (const std::optional<uint16_t> Patience =
          Wanted.Patience[(Size >= 50) + (Size >= 100) + (Size >= 1000)]) {
    S.Patience = *Patience;
    S.Iterations = std::min(8 * (S.Patience + 1), 1024);
  }
  return S;
}

void planPass(SearchPass &P, PassRole Role, const SearchOptions &Search,
              EffortLevel Level, const Region &R, const Surroundings &Around) {
  const Budget &Work = Budgets[static_cast<int>(Level)];
  const PassOptions &Wanted = Search.Passes[static_cast<int>(Role)];
  if (Wanted.RunsLists)
    planLists(P, Role, Wanted);
  if (Wanted.Exact) {
    const int64_t Size = R.size();
    P.Exact = *Wanted.Exact;
    P.Exact.Budget = std::clamp<int64_t>(
        Wanted.ExactBudget
            ? *Wanted.ExactBudget * (Wanted.ExactBudgetIsPerNode ? Size : 1)
            : Work.ExactPerNode * Size,
        0, UINT32_MAX);
  }
  P.Ants = Wanted.Ants;
  if (Wanted.SkipAtLoopDepth == Around.LoopDepth ||
      (Wanted.SkipWithinCycles &&
       measure(R, R.incumbent(), P.Goal).cycles() <=
           lowerBounds(R, P.Goal).cycles() + Wanted.SkipWithinCycles))
    return;

  const bool IsSmall = R.instructionCount() < Search.MinDeviceSize;
  const uint32_t Unit =
      P.Goal.simulatesSpills() ? P.Goal.MissPrices[LaterMiss] : CyclePrice;
  const auto Add = [&](Stage S) {
    S.Temperature = S.Temperature * Unit / 100;
    if (!Around.IsHot)
      S.Rounds = (S.Rounds * 3 + 3) / 4;
    if (!Wanted.RunsAnts)
      S.AntsPerGroup = 0;
    if (!Search.RunsLocalSearch)
      S.Steps = 0;
    if (S.Rounds &&
        (S.Window ? S.AntsPerGroup || S.Steps : Search.RunsLocalSearch))
      P.Stages.push_back(S);
  };
  // A small region stays in the compiler, which has no lanes to spare.
  Add(IsSmall ? Budgets[0].Ants : withAntOptions(Work.Ants, Wanted, R.size()));
  uint16_t Sweeps = Work.Sweeps + (IsSmall ? Work.Colonies.Rounds : 0);
  // There each recipe has two passes, and there are more recipes.
  if (Around.Core == CoreKind::Amdgpu)
    Sweeps /= 2;
  if (P.Goal.pricesPeaks()) {
    Stage Windows = InsteadOfSweeps;
    Windows.Rounds = Sweeps / 2;
    Add(Windows);
  } else {
    Add({.Window = 0, .Rounds = Sweeps, .Temperature = SweepTemperature});
  }
  if (!IsSmall)
    Add(Work.Colonies);
}

} // namespace optsched

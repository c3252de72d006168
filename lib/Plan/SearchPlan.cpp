//===- SearchPlan.cpp - The searches within one pass ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Spills.h"
#include "optsched/Plan/Planner.h"

namespace optsched {

namespace {
struct Budget {
  /// Ants alone on wide windows, to find a better overall shape.
  Stage Coarse;
  /// Ants and local search on narrow windows.
  Stage Fine;
  /// Replaces both below REGION_MIN_SIZE, where a single lane does the work.
  Stage Small;
  /// Replaces Fine where spills are simulated: one long annealing of
  /// the whole region. Its temperature is in hundredths of a reload.
  Stage Spilling;
  /// Partial orders for exact search, for each node.
  uint32_t ExactPerNode;
};
} // namespace

// clang-format off
// Columns: window, rounds, iterations, patience, groups, ants in a group,
// chains, steps, moves in a step, temperature, scales, cools once.
constexpr Budget Budgets[] = {
    {{160,  1,  2, 1, 1,  8,  1,  0,  0,  0},
     { 48,  5,  1, 0, 1,  4,  1,  6, 24, 30},
     { 64,  1,  1, 0, 1,  8,  1,  8, 64, 12},
     {128, 16,  1, 0, 1,  0,  1,  4, 16, 25, 3, true}, 8},
    {{160,  2,  3, 1, 2, 32,  1,  0,  0,  0},
     { 48,  8,  1, 0, 1, 32, 32,  8,  4, 60},
     { 64,  1,  6, 3, 2, 16,  1, 16, 64, 12},
     { 48, 24,  1, 0, 1,  0, 32,  8,  2, 30, 2, true}, 100},
    {{256,  4, 12, 3, 4, 32,  1,  0,  0,  0},
     { 80, 16,  3, 1, 2, 32, 32, 12,  6, 60},
     { 64,  1, 12, 4, 2, 32,  1, 32, 64, 15},
     {192, 96,  1, 0, 2,  0, 32, 12,  3, 40, 4, true}, 2000}};
// clang-format on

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
  if (Wanted.RunsAnts && !IsSmall)
    P.Stages.push_back(withAntOptions(Work.Coarse, Wanted, R.size()));
  Stage Last = IsSmall ? Work.Small : Work.Fine;
  if (P.Goal.simulatesSpills() && !IsSmall) {
    Last = Work.Spilling;
    Last.Temperature = Last.Temperature * P.Goal.MissPrices[LaterMiss] / 100;
  }
  if (!Wanted.RunsAnts)
    Last.AntsPerGroup = 0;
  if (!Search.RunsLocalSearch)
    Last.Steps = 0;
  if (!Around.IsHot)
    Last.Rounds = (Last.Rounds * 3 + 3) / 4;
  if (Last.AntsPerGroup || Last.Steps)
    P.Stages.push_back(Last);
}

} // namespace optsched

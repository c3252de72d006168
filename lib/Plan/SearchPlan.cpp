//===- SearchPlan.cpp - The searches within one pass ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Spills.h"
#include "optsched/Plan/Planner.h"

namespace optsched {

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

static ExactSettings planExactSearch(ExactSettings Exact,
                                     const PassOptions &Wanted,
                                     const EffortRow &Work, int64_t Size) {
  int64_t Budget = Work.ExactPerNode * Size;
  if (Wanted.ExactBudget)
    Budget = *Wanted.ExactBudget * (Wanted.ExactBudgetIsPerNode ? Size : 1);
  Exact.Budget = std::clamp<int64_t>(Budget, 0, UINT32_MAX);
  return Exact;
}

static bool skipsColony(const Objective &Goal, const PassOptions &Wanted,
                        const Region &R, const Surroundings &Around) {
  return Wanted.SkipAtLoopDepth == Around.LoopDepth ||
         (Wanted.SkipWithinCycles &&
          measure(R, R.incumbent(), Goal).cycles() <=
              lowerBounds(R, Goal).cycles() + Wanted.SkipWithinCycles);
}

uint32_t priceUnit(const Objective &Goal) {
  return Goal.simulatesSpills()
             ? Goal.MissPrices[LaterMiss] + Goal.CycleWeight / 4
             : std::max(Goal.CycleWeight, CyclePrice);
}

/// Fits \p S to the pass's prices, and leaves out what the keys turn off.
static void addStage(SearchPass &P, Stage S, bool IsHot, bool RunsAnts,
                     bool RunsLocalSearch) {
  S.Temperature =
      std::min<uint32_t>(S.Temperature * priceUnit(P.Goal) / 100, UINT16_MAX);
  if (!IsHot)
    S.Rounds = (S.Rounds * 3 + 3) / 4;
  // Local search gets the ants' time: an ant takes as long as three moves.
  if (!RunsAnts && S.Steps)
    S.MovesPerStep +=
        (3 * S.AntsPerGroup + S.Chains * S.Steps - 1) / (S.Chains * S.Steps);
  if (!RunsAnts)
    S.AntsPerGroup = 0;
  // A warm colony goes on from any order, which only annealing makes up for.
  if (!RunsLocalSearch) {
    S.Steps = S.Temperature = 0;
    S.CoolsOnce = false;
  }
  if (S.Rounds && (S.AntsPerGroup || S.Steps))
    P.Stages.push_back(S);
}

void planPass(SearchPass &P, PassRole Role, const SearchOptions &Search,
              EffortLevel Level, const Region &R, const Surroundings &Around) {
  const EffortRow &Work = rowOf(Level);
  const PassOptions &Wanted = Search.Passes[static_cast<int>(Role)];
  if (Wanted.RunsLists)
    planLists(P, Role, Wanted);
  if (Wanted.Exact)
    P.Exact = planExactSearch(*Wanted.Exact, Wanted, Work, R.size());
  P.Ants = Wanted.Ants;
  if (skipsColony(P.Goal, Wanted, R, Around))
    return;

  const auto Add = [&](const Stage &S) {
    addStage(P, S, Around.IsHot, Wanted.RunsAnts, Search.RunsLocalSearch);
  };
  // A small region stays in the compiler, which has no lanes to spare.
  const bool IsSmall = R.instructionCount() < Search.MinDeviceSize;
  const EffortRow &Fast = rowOf(EffortLevel::Fast);
  Stage Annealing =
      IsSmall && !Work.Annealing.Rounds ? Fast.Annealing : Work.Annealing;
  // A pass without time takes half as long for each order.
  if (!P.Goal.CycleWeight)
    Annealing.Rounds *= 2;
  Add(IsSmall ? Fast.Ants : withAntOptions(Work.Ants, Wanted, R.size()));
  Add(Annealing);
  if (!IsSmall)
    Add(Work.Colonies);
}

} // namespace optsched

//===- SearchTest.cpp - Properties of the searches on random graphs -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"
#include "optsched/Search/ExactSearch.h"
#include "optsched/Search/ListScheduler.h"
#include "optsched/Search/Solver.h"

using namespace optsched;

constexpr Stage AntsAndMoves{.Window = 64,
                             .Iterations = 3,
                             .Patience = 3,
                             .Groups = 2,
                             .AntsPerGroup = 8,
                             .Chains = 2,
                             .Steps = 4,
                             .MovesPerStep = 16,
                             .Temperature = 50,
                             .StretchScales = 3};

static std::vector<Window> searchWindows(const Region &R, const Objective &Goal,
                                         const Stage &S, uint32_t Seed,
                                         const Order &Start = {}) {
  std::vector<Window> Windows =
      cutWindows(RegionIndex(R), Start.empty() ? R.incumbent() : Start,
                 {.Goal = Goal}, S, Seed, Seed);
  for (Window &W : Windows)
    EXPECT_TRUE(makeCpuDevice(1)->run(std::array{&W}));
  return Windows;
}

TEST(ListScheduler, EveryOrderIsLegal) {
  for (uint32_t Seed = 0; Seed < 120; ++Seed) {
    Region R = randomRegion(1 + 3 * Seed, Seed);
    for (NodeId N = 0; N < R.size(); ++N)
      R.SourcePlaces.push_back(N * Seed % 17);
    const ListSettings Settings{{static_cast<Priority>(Seed % 6)},
                                static_cast<ListMode>(Seed / 6 % 2)};
    for (const Order &Sequence :
         {listSchedule(R, {}, Settings), demandOrder(R), randomOrder(R, Seed),
          sourceOrder(R), tighten(R, randomOrder(R, Seed))})
      EXPECT_TRUE(succeeds(checkOrder(R, Sequence))) << Seed;
  }
}

TEST(ListScheduler, TheSourceOrderComesBackWhereItIsLegal) {
  Region R = randomRegion(100, 1);
  const Order Source = randomOrder(R, 1);
  R.SourcePlaces = positionsIn(Source);
  EXPECT_EQ(sourceOrder(R), Source);
}

TEST(Kernel, ItsCostEqualsTheCostFromScratch) {
  for (uint32_t Seed = 0; Seed < 600; ++Seed) {
    const Region Drawn = randomRegion(2 + Seed % 60, Seed);
    const Region R = Seed < 450 ? Drawn : withoutGroups(Drawn);
    const Objective Goal =
        Seed < 300 ? randomObjective(Seed) : randomSpillObjective(Seed);
    Stage S = AntsAndMoves;
    S.Steps = Seed % 2 ? S.Steps : 0;
    const std::vector<Window> Windows = searchWindows(R, Goal, S, Seed);
    ASSERT_EQ(Windows.size(), 1U);
    Order Sequence = R.incumbent();
    ASSERT_TRUE(Windows[0].applyTo(Sequence));
    ASSERT_TRUE(succeeds(checkOrder(R, Sequence))) << Seed;
    // Registers that are live throughout add the same to every order.
    EXPECT_EQ(Windows[0].state().StartCost[0] - Windows[0].cost(),
              costOf(R, R.incumbent(), Goal) - costOf(R, Sequence, Goal))
        << Seed;
  }
}

TEST(Kernel, TimesLoopsAndAccumulationsAsTheHostDoes) {
  for (uint32_t Seed = 0; Seed < 400; ++Seed) {
    const Region R = withLoopAndAccumulators(randomRegion(2 + Seed % 60, Seed));
    Objective Goal =
        Seed % 2 ? randomSpillObjective(Seed) : Objective{.CycleWeight = 64};
    Goal.TimesLoops = Seed % 3;
    const Order Start = randomOrder(R, Seed);
    const std::vector<Window> Windows =
        searchWindows(R, Goal, AntsAndMoves, Seed, Start);
    ASSERT_EQ(Windows.size(), 1U);
    Order Sequence = Start;
    ASSERT_TRUE(Windows[0].applyTo(Sequence));
    ASSERT_TRUE(succeeds(checkOrder(R, Sequence))) << Seed;
    EXPECT_EQ(Windows[0].state().StartCost[0] - Windows[0].cost(),
              costOf(R, Start, Goal) - costOf(R, Sequence, Goal))
        << Seed;
    if (!Goal.simulatesSpills())
      EXPECT_EQ(Windows[0].cost(), measure(R, Sequence, Goal).Ticks) << Seed;
  }
}

TEST(Kernel, WindowsOfALoopGiveLegalOrdersThatAreFaster) {
  uint64_t Before = 0;
  uint64_t After = 0;
  for (uint32_t Seed = 0; Seed < 60; ++Seed) {
    const Region R = withLoopAndAccumulators(randomRegion(70 + Seed, Seed));
    Objective Goal =
        Seed % 2 ? randomSpillObjective(Seed) : Objective{.CycleWeight = 64};
    Goal.TimesLoops = Seed % 3;
    Stage S = AntsAndMoves;
    S.Window = 2 + Seed;
    const Order Start = randomOrder(R, Seed);
    Order Sequence = Start;
    for (const Window &W : searchWindows(R, Goal, S, Seed, Start))
      ASSERT_TRUE(W.applyTo(Sequence));
    ASSERT_TRUE(succeeds(checkOrder(R, Sequence))) << Seed;
    Before += measure(R, Start, Goal).Ticks;
    After += measure(R, Sequence, Goal).Ticks;
  }
  EXPECT_LT(After, Before - Before / 20);
}

TEST(Kernel, AWindowKnowsItsExactEffectOnPressure) {
  uint64_t Gained = 0;
  for (uint32_t Seed = 0; Seed < 30; ++Seed) {
    const Region R = randomRegion(300, Seed);
    Objective Goal = randomObjective(Seed);
    Goal.PeakExcessWeight = Goal.BankPeaksWeight = Goal.CycleWeight = 0;
    for (const Window &W : searchWindows(R, Goal, AntsAndMoves, Seed)) {
      Order Sequence = R.incumbent();
      ASSERT_TRUE(W.applyTo(Sequence));
      ASSERT_TRUE(succeeds(checkOrder(R, Sequence)));
      const uint64_t Gain = W.state().StartCost[0] - W.cost();
      EXPECT_EQ(Gain,
                costOf(R, R.incumbent(), Goal) - costOf(R, Sequence, Goal))
          << Seed;
      Gained += Gain;
    }
  }
  EXPECT_GT(Gained, 0U);
}

TEST(Kernel, StopsOnStagnation) {
  Stage S = AntsAndMoves;
  S.Iterations = 1000;
  const Window W = searchWindows(randomRegion(20, 1),
                                 {.ScarceBanks = 7, .PressureWeight = 1}, S, 1)
                       .front();
  EXPECT_EQ(W.state().Stagnant, S.Patience + 1U);
  EXPECT_EQ(W.work().Placements, W.state().Iterations * 2U * 8 * 20);
}

TEST(Kernel, TrailsLeadAntsFurtherThanChanceDoes) {
  const auto TotalCost = [](uint16_t Iterations, uint16_t Groups) {
    uint64_t Total = 0;
    for (uint32_t Seed = 0; Seed < 10; ++Seed) {
      const Stage S{.Window = 128,
                    .Iterations = Iterations,
                    .Patience = Iterations,
                    .Groups = Groups,
                    .AntsPerGroup = 16};
      Total += searchWindows(randomRegion(120, Seed),
                             {.ScarceBanks = 7, .PressureWeight = 1}, S, Seed)
                   .front()
                   .cost();
    }
    return Total;
  };
  EXPECT_LT(TotalCost(30, 1), TotalCost(1, 30));
}

TEST(ExactSearch, FindsTheBruteForceOptimumWithAnyPruning) {
  for (uint32_t Seed = 0; Seed < 320; ++Seed) {
    const Region R = randomRegion(7, Seed);
    const Objective Goal = randomObjective(Seed);
    const ExactSettings Settings{
        1000000, {Priority::LastUses}, !(Seed & 1), !(Seed & 2), !(Seed & 4)};
    const ExactResult Found = searchExactly(R, Goal, Settings, R.incumbent());
    ASSERT_TRUE(Found.Optimal);
    ASSERT_TRUE(succeeds(checkOrder(R, Found.Sequence)));
    EXPECT_EQ(costOf(R, Found.Sequence, Goal), bruteForceCost(R, Goal)) << Seed;
  }
}

TEST(ExactSearch, KeepsToItsBudget) {
  const Region R = randomRegion(60, 1);
  const ExactResult Found =
      searchExactly(R, {.ScarceBanks = 7, .PressureWeight = 1}, {.Budget = 500},
                    R.incumbent());
  EXPECT_FALSE(Found.Optimal);
  EXPECT_EQ(Found.Examined, 500U);
}

TEST(Solver, NeverReportsLessThanTheBruteForceOptimum) {
  int Matched = 0;
  for (uint32_t Seed = 0; Seed < 100; ++Seed) {
    const Job J{randomRegion(7, Seed),
                {{.Goal = randomObjective(Seed), .Stages = {AntsAndMoves}}}};
    const Solution S = solveOnCpu(J);
    const uint64_t Optimum = bruteForceCost(J.Graph, J.goal());
    EXPECT_EQ(S.Passes[0].Cost, costOf(J.Graph, S.Sequence, J.goal()));
    EXPECT_GE(S.Passes[0].Cost, Optimum) << Seed;
    Matched += S.Passes[0].Cost == Optimum;
  }
  EXPECT_GE(Matched, 95);
}

TEST(Solver, TheResultDependsOnNeitherBatchNorThreads) {
  const std::vector<Job> Jobs{sampleJob(30, 1), sampleJob(200, 2),
                              sampleJob(700, 3)};
  const auto Together =
      solve(pointersTo(Jobs), *makeCpuDevice(4), {.Threads = 3});
  ASSERT_TRUE(succeeds(Together));
  for (size_t I = 0; I < Jobs.size(); ++I)
    EXPECT_EQ((*Together)[I], solveOnCpu(Jobs[I]));
  Job Reseeded = Jobs[2];
  ++Reseeded.Seed;
  EXPECT_NE(solveOnCpu(Reseeded).Sequence, Together->back().Sequence);
}

TEST(Solver, ImprovesTenThousandInstructions) {
  const Job J = sampleJob(10000, 0);
  const Solution S = solveOnCpu(J, 2);
  EXPECT_TRUE(succeeds(checkSolution(J, S)));
  EXPECT_LT(S.Passes[0].Cost, S.Passes[0].Costs[1]);
}

TEST(Solver, SkipsARegionAtItsBound) {
  const Job J{randomRegion(100, 1),
              {{.Goal = {.Limits = {999, 999, 999}, .ExcessWeight = 1},
                .Stages = {AntsAndMoves}}}};
  const Solution S = solveOnCpu(J);
  EXPECT_TRUE(S.Passes[0].Optimal);
  EXPECT_EQ(S.work(), WorkCounts());
}

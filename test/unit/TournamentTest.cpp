//===- TournamentTest.cpp - The never-worse rule --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Tournament.h"

#include <gtest/gtest.h>

using namespace optsched;

static CodeMetrics code(uint32_t Spills, double Weighted, double Cycles,
                        uint32_t Waves = 0) {
  return {.Spills = Spills,
          .Allocator = {.ReloadCost = Weighted},
          .Cycles = Cycles,
          .Occupancy = Waves};
}

TEST(NeverWorse, ACandidateMustWinOnOneCountAndLoseOnNone) {
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_TRUE(beats(code(9, 100, 1000), Stock, {}));
  EXPECT_TRUE(beats(code(10, 90, 1000), Stock, {}));
  EXPECT_TRUE(beats(code(10, 100, 900), Stock, {}));
  EXPECT_FALSE(beats(Stock, Stock, {}));
  EXPECT_FALSE(beats(code(11, 10, 500), Stock, {}));
  EXPECT_FALSE(beats(code(1, 101, 500), Stock, {}));
  EXPECT_FALSE(beats(code(1, 10, 1010), Stock, {}));
}

TEST(NeverWorse, OccupancyNeverFallsAndNeverBuysSpills) {
  const CodeMetrics Stock = code(0, 0, 1000, 4);
  EXPECT_TRUE(beats(code(0, 0, 1100, 5), Stock, {}));
  EXPECT_FALSE(beats(code(0, 0, 1300, 5), Stock, {}));
  EXPECT_FALSE(beats(code(0, 0, 100, 3), Stock, {1, 1}));
  EXPECT_FALSE(beats(code(1, 1, 1000, 8), Stock, {}));
}

TEST(NeverWorse, TradesGoOnlyAsFarAsAllowed) {
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_TRUE(beats(code(11, 110, 900), Stock, {.Spills = 0.15}));
  EXPECT_FALSE(beats(code(12, 110, 900), Stock, {.Spills = 0.15}));
  EXPECT_TRUE(beats(code(5, 50, 1040), Stock, {.Cycles = 0.05}));
  EXPECT_FALSE(beats(code(5, 50, 1060), Stock, {.Cycles = 0.05}));
}

TEST(Tournament, MixesTheBestBlocksOfCandidatesThatBothLose) {
  // Order 1 helps the first block and hurts the second. Order 2 does the
  // reverse.
  constexpr uint32_t Spills[2][3] = {{10, 2, 30}, {10, 30, 2}};
  Tournament Contest({0, 1}, {{1, 1}, {2, 2}},
                     {.Rematches = 1, .TrialsPerRematch = 1});
  do {
    for (Tournament::Entry &E : Contest.Entries) {
      const uint32_t First = Spills[0][E.Orders[0]];
      const uint32_t Second = Spills[1][E.Orders[1]];
      E.Metrics.emplace(code(First + Second, First + Second, 100)).Blocks = {
          {First, 50, 1}, {Second, 50, 1}};
    }
  } while (Contest.addRound());
  EXPECT_EQ(Contest.Entries[Contest.winner()].Orders, (Choice{1, 2}));
}

TEST(Tournament, EndsEarlyWhereNothingIsPromising) {
  for (const uint32_t Spills : {9, 10}) {
    Tournament Contest(
        {0, 1}, {{1, 1}},
        {.Rematches = 2, .TrialsPerRematch = 4, .NeedsProgress = true});
    for (Tournament::Entry &E : Contest.Entries)
      E.Metrics.emplace(code(E.Orders[0] ? Spills : 10, 10, 100)).Blocks = {
          {5, 50, 1}, {5, 50, 1}};
    EXPECT_EQ(Contest.addRound(), Spills < 10);
  }
}

TEST(Tournament, StockStaysIfItsOwnTrialFailed) {
  Tournament Contest({0}, {{1}}, {.Rematches = 1, .TrialsPerRematch = 1});
  Contest.Entries[1].Metrics = code(0, 0, 1);
  EXPECT_FALSE(Contest.addRound());
  EXPECT_EQ(Contest.winner(), 0U);
}

//===- SelectorTest.cpp - The never-worse rule ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Select/Selector.h"
#include "optsched/Plan/TargetModel.h"
#include "optsched/Select/Policy.h"

#include <gtest/gtest.h>

using namespace optsched;

static CodeMetrics code(uint32_t Spills, double Weighted, double Cycles,
                        uint32_t Waves = 0) {
  return {.Spills = Spills,
          .Allocator = {.ReloadCost = Weighted},
          .Cycles = Cycles,
          .Occupancy = Waves,
          .BestOccupancy = Waves,
          .IsOccupancyKnown = Waves != 0};
}

TEST(NeverWorse, ACandidateMustWinOnOneCountAndLoseOnNone) {
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_TRUE(beats(code(9, 100, 1000), Stock, {}));
  EXPECT_TRUE(beats(code(10, 90, 1000), Stock, {}));
  EXPECT_TRUE(beats(code(10, 100, 900), Stock, {}));
  EXPECT_FALSE(beats(Stock, Stock, {}));
  EXPECT_FALSE(beats(code(11, 10, 500), Stock, {}));
  EXPECT_FALSE(beats(code(1, 101, 500), Stock, {}));
  EXPECT_FALSE(beats(code(9, 90, 1010), Stock, {}));
}

TEST(NeverWorse, OnlyALargeFallInSpillsExcusesTheEstimatesError) {
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_FALSE(beats(code(7, 70, 1007), Stock, {}));
  EXPECT_TRUE(beats(code(5, 50, 1007), Stock, {}));
  EXPECT_FALSE(beats(code(5, 50, 1015), Stock, {}));
  EXPECT_TRUE(beats(code(1, 10, 1015), Stock, {}));
  EXPECT_FALSE(beats(code(0, 0, 1025), Stock, {}));
}

TEST(NeverWorse, OutOfOrderASmallGainInCyclesAloneIsNotTrusted) {
  const CodeMetrics Stock = code(0, 0, 1000);
  EXPECT_TRUE(beats(code(0, 0, 970), Stock,
                    TargetModel().tolerance({.Core = CoreKind::InOrder}, {})));
  const Tolerance Wary = TargetModel().tolerance({}, {});
  EXPECT_FALSE(beats(code(0, 0, 970), Stock, Wary));
  EXPECT_TRUE(beats(code(0, 0, 940), Stock, Wary));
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
  EXPECT_FALSE(beats(code(9, 90, 1060), Stock, {.Cycles = 0.05}));
}

TEST(NeverWorse, WavesThatOthersMayTakeAwayBuyNoCycles) {
  CodeMetrics Stock = code(0, 0, 1000, 4);
  CodeMetrics Slower = code(0, 0, 1100, 5);
  Stock.IsOccupancyKnown = Slower.IsOccupancyKnown = false;
  EXPECT_EQ(refusalOf(Slower, Stock, {})->Rule, "cycles");
}

TEST(NeverWorse, NothingThatCallersSeeMayGrow) {
  CodeMetrics Stock = code(10, 100, 1000);
  Stock.Demands = {20};
  Stock.Clobbers = {0b0110};
  const auto IsTaken = [&](uint32_t Demand, uint32_t Clobbers) {
    CodeMetrics Leaner = code(0, 0, 900);
    Leaner.Demands = {Demand};
    Leaner.Clobbers = {Clobbers};
    return beats(Leaner, Stock, {1, 1});
  };
  EXPECT_TRUE(IsTaken(20, 0b0100));
  EXPECT_FALSE(IsTaken(21, 0b0100));
  EXPECT_FALSE(IsTaken(19, 0b0001));
}

TEST(NeverWorse, ARefusalNamesTheLeastSettingThatLiftsIt) {
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_EQ(refusalOf(code(9, 90, 1007), Stock, {})->Setting,
            "TRADE_CYCLES_PERCENT=1");
  EXPECT_EQ(refusalOf(code(11, 125, 900), Stock, {})->Setting,
            "TRADE_SPILLS_PERCENT=25");
  EXPECT_EQ(refusalOf(code(1, 1, 900), code(0, 0, 1000), {})->Setting, "");
  EXPECT_FALSE(refusalOf(code(11, 110, 1100), Stock, {}));
}

TEST(NeverWorse, ARefusalSaysWhichCountOfSpillsRose) {
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_EQ(refusalOf(code(11, 90, 900), Stock, {})->Reason, "it spills more");
  EXPECT_EQ(refusalOf(code(9, 110, 900), Stock, {})->Reason,
            "its spills run more often");
}

/// Code that takes so many cycles on each of two cores.
static CodeMetrics onTwoCores(uint32_t Spills, double First, double Second) {
  CodeMetrics Own = code(Spills, 10 * Spills, (First + Second) / 2);
  Own.Cores = {{First}, {Second}};
  return Own;
}

static const Tolerance ByTime =
    TargetModel().tolerance({.SeeksTime = true}, {});

TEST(JudgedByTime, FasterCodeWinsWhateverItSpills) {
  const CodeMetrics Stock = onTwoCores(10, 1000, 1000);
  const CodeMetrics Faster = onTwoCores(30, 900, 900);
  EXPECT_TRUE(beats(Faster, Stock, ByTime));
  EXPECT_TRUE(beats(onTwoCores(30, 985, 985), Stock, ByTime));
  EXPECT_FALSE(beats(onTwoCores(30, 995, 995), Stock, ByTime));
  EXPECT_LT(score(Faster, Stock, ByTime),
            score(onTwoCores(0, 1000, 1000), Stock, ByTime));
  // The keys ask for it, but the target has the last word.
  const Tolerance BySpills = TargetModel().tolerance({}, ByTime);
  EXPECT_EQ(refusalOf(Faster, Stock, BySpills)->Setting,
            "TRADE_SPILLS_PERCENT=200");
}

TEST(JudgedByTime, NoCoreMayLose) {
  const CodeMetrics Stock = onTwoCores(10, 1000, 1000);
  EXPECT_TRUE(beats(onTwoCores(10, 500, 1001), Stock, ByTime));
  for (const CodeMetrics &Uneven :
       {onTwoCores(10, 500, 1030), onTwoCores(9, 1030, 500)}) {
    EXPECT_EQ(refusalOf(Uneven, Stock, ByTime)->Setting,
              "TRADE_CYCLES_PERCENT=3");
    Tolerance Lenient = ByTime;
    Lenient.Cycles = 0.03;
    EXPECT_TRUE(beats(Uneven, Stock, Lenient));
  }
}

TEST(JudgedByTime, WithoutItsSpillsOneCoreGetsTheBenefitOfTheDoubt) {
  const CodeMetrics Stock = onTwoCores(10, 1000, 1000);
  EXPECT_FALSE(beats(onTwoCores(0, 1010, 1010), Stock, ByTime));
  EXPECT_TRUE(beats(onTwoCores(0, 1010, 990), Stock, ByTime));
  EXPECT_FALSE(beats(onTwoCores(9, 1010, 990), Stock, ByTime));
  EXPECT_TRUE(beats(onTwoCores(0, 1010, 950), Stock, ByTime));
  EXPECT_FALSE(beats(onTwoCores(9, 1010, 950), Stock, ByTime));
}

TEST(JudgedByTime, InOrderFewerSpillsWinAtNoCostInTime) {
  const Tolerance InOrder = TargetModel().tolerance(
      {.Core = CoreKind::InOrder, .SeeksTime = true}, {});
  const CodeMetrics Stock = code(10, 100, 1000);
  EXPECT_TRUE(beats(code(9, 90, 1000), Stock, InOrder));
  EXPECT_FALSE(beats(code(0, 0, 1010), Stock, InOrder));
}

TEST(JudgedByTime, OutOfOrderSlightlyFewerSpillsWinOnlyByATrade) {
  const CodeMetrics Stock = onTwoCores(10, 1000, 1000);
  const CodeMetrics Leaner = onTwoCores(5, 995, 995);
  EXPECT_TRUE(beats(onTwoCores(0, 1000, 1000), Stock, ByTime));
  EXPECT_FALSE(beats(Leaner, Stock, ByTime));
  EXPECT_EQ(refusalOf(Leaner, Stock, ByTime)->Setting,
            "TRADE_CYCLES_PERCENT=1");
  EXPECT_TRUE(
      beats(Leaner, Stock,
            TargetModel().tolerance({.SeeksTime = true}, {.Cycles = 0.01})));
}

TEST(JudgedByTime, TheOtherPromisesHold) {
  const auto RuleAgainst = [](void (*Change)(CodeMetrics &)) {
    CodeMetrics Stock = onTwoCores(10, 1000, 1000);
    CodeMetrics Faster = onTwoCores(10, 500, 500);
    Stock.Frame = Faster.Frame = {64, 0, 16};
    Stock.Clobbers = Faster.Clobbers = {0b01};
    Change(Faster);
    return refusalOf(Faster, Stock, ByTime).value_or(Refusal{"none"}).Rule;
  };
  EXPECT_EQ(RuleAgainst([](CodeMetrics &) {}), "none");
  EXPECT_EQ(RuleAgainst([](CodeMetrics &M) { M.Frame[2] = 32; }), "frame");
  EXPECT_EQ(RuleAgainst([](CodeMetrics &M) { M.FrameOverLimit = 8; }), "frame");
  EXPECT_EQ(RuleAgainst([](CodeMetrics &M) { M.Clobbers = {0b11}; }), "calls");
}

TEST(JudgedByTime, InOrderNoLongLoopMayLose) {
  Tolerance InOrder = ByTime;
  InOrder.GuardsLoops = true;
  CodeMetrics Stock = onTwoCores(0, 1000, 1000);
  CodeMetrics Faster = onTwoCores(0, 500, 500);
  Stock.Blocks = {{0, 40, 8, true}, {0, 20, 8, true}, {0, 10, 8, true}};
  Faster.Blocks = {{0, 9, 8, true}, {0, 20, 8, true}, {0, 11, 8, true}};
  EXPECT_TRUE(beats(Faster, Stock, InOrder));
  ++Faster.Blocks[1].Cycles;
  EXPECT_FALSE(beats(Faster, Stock, InOrder));
  EXPECT_TRUE(beats(Faster, Stock, ByTime));
}

/// Two regions, each alone in its block.
static const FunctionModel TwoBlocks{.Blocks = {{}, {}},
                                     .Regions = {{.Block = 0}, {.Block = 1}}};

/// Orders are told apart by their one node. Zero is LLVM's.
static Schedule orders(NodeId First, NodeId Second) {
  return {{{0, 0, {First}}, {1, 0, {Second}}}};
}

static void recordRound(Selector &Choice, auto SpillsOf) {
  std::vector<std::optional<CodeMetrics>> Measured;
  for (const Schedule &Edits : Choice.pending()) {
    const auto Spills = [&](RegionId Id) -> uint32_t {
      return SpillsOf(Id, Edits.find(Id) ? Edits.find(Id)->Sequence[0] : 0);
    };
    Measured
        .emplace_back(code(Spills(0) + Spills(1), Spills(0) + Spills(1), 100))
        ->Blocks = {{Spills(0), 50, 1}, {Spills(1), 50, 1}};
  }
  Choice.record(Measured);
}

TEST(Selector, MixesTheBestBlocksOfCandidatesThatBothLose) {
  // Order 1 helps the first block and hurts the second. Order 2 does the
  // reverse.
  constexpr uint32_t Spills[2][3] = {{10, 2, 30}, {10, 30, 2}};
  Selector Choice(TwoBlocks, {orders(1, 1), orders(2, 2)},
                  {.MixingRounds = 1, .EntriesPerRound = 1});
  while (!Choice.pending().empty())
    recordRound(Choice, [&](RegionId Id, NodeId N) { return Spills[Id][N]; });
  EXPECT_EQ(Choice.finish().Winner, orders(1, 2));
  EXPECT_EQ(Choice.finish().After->Spills, 4U);
}

TEST(Selector, EndsEarlyWhereNothingIsPromising) {
  for (const uint32_t Spills : {4, 5}) {
    Selector Choice(
        TwoBlocks, {orders(1, 1)},
        {.MixingRounds = 2, .EntriesPerRound = 4, .NeedsProgress = true});
    recordRound(Choice, [&](RegionId, NodeId N) { return N ? Spills : 5; });
    EXPECT_EQ(Choice.pending().empty(), Spills == 5);
  }
}

TEST(Selector, AnOfferMustKeepPaceWithTheWinner) {
  const auto Measured = [](uint32_t Spills, double Cycles) {
    CodeMetrics Own = code(Spills, Spills, Cycles);
    Own.Blocks.resize(2);
    return Own;
  };
  for (const double Cycles : {900, 930}) {
    Selector Choice(TwoBlocks, {orders(1, 1)}, {});
    Choice.record({Measured(100, 1000), Measured(90, 900)});
    Choice.offer({orders(2, 2)});
    Choice.record({Measured(0, Cycles)});
    EXPECT_EQ(Choice.finish().After->Spills, Cycles == 900 ? 0U : 90U);
  }
}

TEST(Selector, AnOfferMayComeBeforeAnyTrial) {
  Selector Choice(TwoBlocks, {}, {});
  Choice.offer({orders(1, 1)});
  recordRound(Choice, [](RegionId, NodeId N) { return N ? 1 : 5; });
  EXPECT_EQ(Choice.finish().Winner, orders(1, 1));
}

TEST(Selector, StockStaysIfItsOwnTrialFailed) {
  Selector Choice(TwoBlocks, {orders(1, 1)},
                  {.MixingRounds = 1, .EntriesPerRound = 1});
  CodeMetrics Best = code(0, 0, 1);
  Best.Blocks.resize(2);
  Choice.record({std::nullopt, Best});
  EXPECT_TRUE(Choice.finish().Winner.empty());
}

TEST(Selector, AVerdictBeforeTheLastRoundBreaksAnInvariant) {
  EXPECT_THROW(Selector(TwoBlocks, {}, {}).finish(), std::logic_error);
}

//===- TimingTest.cpp - The pipeline, on examples worked by hand ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Timing.h"
#include "Helpers.h"
#include "optsched/Cost/Bottleneck.h"
#include "optsched/Cost/Estimate.h"
#include "optsched/Search/ListScheduler.h"

using namespace optsched;
using kernel::IsElided, kernel::IsStored, kernel::OneReload;

namespace {
struct Instruction {
  std::vector<MicroOp> MicroOps;
  std::vector<Edge> Preds;
  Node Info;
  std::vector<ValueId> Defs;
  std::vector<ValueId> Uses;
};
} // namespace

using Starts = std::vector<int32_t>;

constexpr PortSet Port0 = 1, Port1 = 2, LoadPort = 4, StorePort = 8;

/// Dispatch may run 16 cycles ahead.
constexpr Machine FourWide{.IssueWidth = 4,
                           .ReorderWindow = 64,
                           .SchedulerSize = 32,
                           .LoadPorts = LoadPort,
                           .StorePorts = StorePort,
                           .LoadLatency = {5},
                           .ForwardLatency = {7},
                           .FoldedReloads = 50};
constexpr Machine TwoWideInOrder{.IssueWidth = 2};

static Region regionOn(const Machine &Core,
                       const std::vector<Instruction> &Code) {
  Region R{.Core = Core, .Banks = {{"GPR", 8, 8, 0}}};
  for (const Instruction &Own : Code) {
    R.Nodes.push_back(Own.Info);
    R.MicroOps.append(Own.MicroOps);
    R.Preds.append(Own.Preds);
    R.Defs.append(Own.Defs);
    R.Uses.append(Own.Uses);
  }
  R.Values.resize(R.Defs.Items.size());
  EXPECT_TRUE(succeeds(validate(R)));
  return R;
}

/// An instruction of one micro-op.
static Instruction on(PortSet Ports, std::vector<Edge> Preds = {}) {
  return {{{Ports}}, std::move(Preds)};
}

static Instruction after(NodeId Other, uint8_t Latency) {
  return {.Preds = {{Other, Latency}}};
}

/// The cycle in which each node starts. An empty order is the incumbent.
static Starts startsOf(const Region &R, std::vector<uint8_t> Marks = {},
                       const Order &Sequence = {}) {
  const TimedRegion Code(R, {});
  Simulation Core(Code, std::move(Marks));
  Core.run(Sequence.empty() ? R.incumbent() : Sequence);
  Core.Start.resize(R.size());
  return Core.Start;
}

static double cyclesPerTurn(const Region &R) {
  return static_cast<double>(
             measure(R, R.incumbent(), {.TimesLoops = true}).Ticks) /
         double{TicksPerCycle};
}

TEST(Pipeline, DispatchIsAsWideAsTheCore) {
  EXPECT_EQ(startsOf(regionOn(FourWide, {{}, {}, {}, {}, {}})),
            (Starts{0, 0, 0, 0, 1}));
  // Nine slots fill two cycles and a quarter.
  EXPECT_EQ(startsOf(regionOn(FourWide, {{.Info = {.Slots = 9}}, {}})),
            (Starts{0, 2}));
}

TEST(Pipeline, APortStartsOneMicroOpInACycle) {
  EXPECT_EQ(
      startsOf(regionOn(FourWide, {on(Port0), on(Port0), on(Port0 | Port1),
                                   on(Port0 | Port1)})),
      (Starts{0, 1, 0, 1}));
}

TEST(Pipeline, YoungerMicroOpsFillTheGapBeforeAnOlderOne) {
  EXPECT_EQ(
      startsOf(regionOn(FourWide, {on(Port1), on(Port0, {{0, 3}}), on(Port0),
                                   on(Port0), on(Port0), on(Port0)})),
      (Starts{0, 3, 0, 1, 2, 4}));
}

TEST(Pipeline, AFullSchedulerStallsDispatch) {
  Region R = regionOn(
      FourWide, {{}, on(Port0, {{0, 10}}), on(Port1, {{0, 10}}), on(Port0)});
  R.Core.SchedulerSize = 3;
  EXPECT_EQ(startsOf(R), (Starts{0, 10, 10, 0}));
  // The two that wait leave it at the end of the cycle in which they start.
  R.Core.SchedulerSize = 2;
  EXPECT_EQ(startsOf(R), (Starts{0, 10, 10, 11}));
}

TEST(Pipeline, DispatchRunsAheadNoFurtherThanTheWindow) {
  EXPECT_EQ(startsOf(regionOn(FourWide, {{}, after(0, 16), {}})),
            (Starts{0, 16, 0}));
  EXPECT_EQ(startsOf(regionOn(FourWide, {{}, after(0, 20), {}})),
            (Starts{0, 20, 4}));
}

TEST(Pipeline, AnEdgeThatOnlyOrdersIsNotWaitedFor) {
  EXPECT_EQ(startsOf(regionOn(FourWide, {{},
                                         after(0, 5),
                                         {.Preds = {{1, 2, /*Waits=*/false}}},
                                         after(1, 2)})),
            (Starts{0, 5, 0, 7}));
}

TEST(Pipeline, InOrderAStallHoldsUpAllThatFollows) {
  const Region R = regionOn(TwoWideInOrder, {{}, after(0, 3), {}, {}});
  EXPECT_EQ(startsOf(R), (Starts{0, 3, 3, 4}));
  EXPECT_EQ(startsOf(R, {}, {0, 2, 3, 1}), (Starts{0, 3, 0, 1}));
  EXPECT_EQ(startsOf(regionOn(TwoWideInOrder, {on(Port0), on(Port0), {}, {}})),
            (Starts{0, 1, 1, 2}));
}

TEST(Pipeline, InOrderAShortResultMayWaitForALongOne) {
  Region R =
      regionOn(TwoWideInOrder,
               {{.Info = {.Latency = 4, .IssueRules = FinishesInOrder}}, {}});
  EXPECT_EQ(startsOf(R), (Starts{0, 0}));
  R.Nodes[1].IssueRules = FinishesInOrder;
  EXPECT_EQ(startsOf(R), (Starts{0, 3}));
  R.Nodes[1] = {.Latency = 4, .IssueRules = FinishesInOrder + 2 * WritesEarly};
  EXPECT_EQ(startsOf(R), (Starts{0, 2}));
}

TEST(Pipeline, InOrderANodeMayHaveToBeginItsCycle) {
  Region R = regionOn(TwoWideInOrder, {{}, {}, {}, {}});
  R.Nodes[1].IssueRules = BeginsCycle;
  EXPECT_EQ(startsOf(R), (Starts{0, 1, 1, 2}));
}

TEST(Pipeline, AMicroOpKeepsItsPortForAllItsCycles) {
  EXPECT_EQ(startsOf(regionOn(FourWide, {{{{Port0, 4}}},
                                         {{{Port0 | Port1, 3}}},
                                         on(Port0 | Port1),
                                         on(Port0)})),
            (Starts{0, 0, 3, 4}));
}

TEST(Pipeline, BookingsOutlastTheRing) {
  const Instruction Divide{{{Port0, 60}}};
  EXPECT_EQ(startsOf(regionOn(FourWide, std::vector(6, Divide))),
            (Starts{0, 60, 120, 180, 240, 300}));
}

TEST(Pipeline, AFoldedLoadDoesNotWaitForTheOtherOperand) {
  const auto Folded = [](std::vector<Edge> Preds) {
    return Instruction{{{LoadPort, 1, -5}, {Port0 | Port1}}, std::move(Preds)};
  };
  // The loads run in the cycles 0, 1 and 2.
  EXPECT_EQ(startsOf(regionOn(FourWide,
                              {{}, Folded({{0, 8}}), Folded({}), Folded({})})),
            (Starts{0, 8, 6, 7}));
}

TEST(Pipeline, AReaderWaitsForItsReloadsAndForForwarding) {
  const Region R = regionOn(FourWide, {{.Info = {.Latency = 3}}, after(0, 3)});
  EXPECT_EQ(startsOf(R, {IsStored, 0})[1], 3);
  EXPECT_EQ(startsOf(R, {0, OneReload})[1], 5);
  EXPECT_EQ(startsOf(R, {0, 3 * OneReload})[1], 2 + 5);
  EXPECT_EQ(startsOf(R, {IsStored, OneReload})[1], 3 + 7);
}

TEST(Pipeline, SpillCodeTakesSlotsAndPorts) {
  const Region R = regionOn(FourWide, {{}, on(StorePort, {{0, 1}})});
  EXPECT_EQ(startsOf(R, {IsStored, 0})[1], 2);
  const TimedRegion Code(R, {});
  Simulation Core(Code, {IsStored, OneReload});
  Core.run(R.incumbent());
  // A slot is 16 ticks, and half of all reloads fold.
  EXPECT_EQ(Core.progress().Dispatched, 3 * 16 + 8);
}

TEST(Pipeline, AnEvictedValueMarksItsWriterAndItsReader) {
  const Region R = regionOn(FourWide, {{.Defs = {0}},
                                       {.Defs = {1}},
                                       {.Preds = {{1, 1}}, .Uses = {1}},
                                       {.Preds = {{0, 1}}, .Uses = {0}}});
  const Objective Goal{.Registers = 1, .MissPrices = {200, 100, 75}};
  const auto MarksOf = [&](const Order &Sequence) {
    return markNodes(R, Sequence, Goal, planSpills(R, Sequence, Goal));
  };
  EXPECT_EQ(MarksOf({0, 1, 2, 3}),
            (std::vector<uint8_t>{IsStored, 0, 0, OneReload}));
  EXPECT_EQ(MarksOf({0, 3, 1, 2}), std::vector<uint8_t>(4));
}

TEST(Pipeline, ACopyVanishesIfItsSourceIsReadNoMore) {
  Region R =
      regionOn({}, {{.Defs = {0}},
                    {.Preds = {{0, 1}}, .Info = {.IsCopy = true}, .Uses = {0}},
                    {.Preds = {{0, 1}}, .Uses = {0}}});
  EXPECT_EQ(measure(R, {0, 1, 2}, {}).cycles(), 3U);
  EXPECT_EQ(markNodes(R, {0, 2, 1}, {}, {}),
            (std::vector<uint8_t>{0, IsElided, 0}));
  EXPECT_EQ(measure(R, {0, 2, 1}, {}).cycles(), 2U);
  R.Values[0].LiveOut = true;
  EXPECT_EQ(measure(R, {0, 2, 1}, {}).cycles(), 3U);
}

TEST(Pipeline, OutOfOrderMostOfATailIsHidden) {
  // Dispatch takes half a cycle, and the last node starts in cycle 10.
  const Region R = regionOn(FourWide, {{}, after(0, 10)});
  EXPECT_EQ(measure(R, R.incumbent(), {}).Ticks, (3 * 32 + 10 * 64U) / 4);
}

TEST(Pipeline, ALoopSettlesAtItsChainItsPortsOrItsSlots) {
  Region R = regionOn(FourWide, {on(Port0), on(Port0, {{0, 3}}), on(Port0)});
  R.Carried = {{1, 0, 4}};
  EXPECT_EQ(cyclesPerTurn(R), 3 + 4);
  R.Carried = {{2, 2, 1}};
  EXPECT_EQ(cyclesPerTurn(R), 3);
  R.Nodes[2].Slots = 18;
  EXPECT_EQ(cyclesPerTurn(R), 5);
}

TEST(Pipeline, InOrderTheTurnsOfALoopDoNotOverlap) {
  Region R = regionOn(TwoWideInOrder, {{}, after(0, 3)});
  R.Carried = {{0, 0, 1}};
  // A turn starts in the cycle in which the one before ends.
  EXPECT_EQ(cyclesPerTurn(R), 3);
  R.Carried = {{1, 0, 4}};
  EXPECT_EQ(cyclesPerTurn(R), 3 + 4);
}

TEST(Pipeline, ALinkOfAnAccumulationWaitsForTheOneBeforeIt) {
  const auto Link = [](uint16_t Accumulator, uint8_t TermArrives) {
    return Instruction{.Preds = {{0, TermArrives}},
                       .Info = {.Latency = 4, .Accumulator = Accumulator}};
  };
  const Region R =
      regionOn(FourWide, {{}, Link(1, 12), Link(1, 5), Link(1, 5), Link(2, 5)});
  EXPECT_EQ(startsOf(R), (Starts{0, 12, 16, 20, 5}));
  EXPECT_EQ(startsOf(R, {}, {0, 3, 4, 2, 1}), (Starts{0, 13, 9, 5, 5}));
}

TEST(Pipeline, TheSlowestValidLoopIsTimedExactly) {
  Region R = regionOn(FourWide,
                      {{std::vector(MaxRegionMicroOps / 2,
                                    MicroOp{Port0, uint8_t{MaxPortCycles}})}});
  R.Carried = {{0, 0, 1}};
  EXPECT_EQ(cyclesPerTurn(R), MaxRegionMicroOps / 2 * MaxPortCycles);
}

TEST(Estimate, AnIdealCoreIsNotHeldUpByTheOrder) {
  Region R = regionOn(TwoWideInOrder, {{}, after(0, 3), {}, after(2, 3)});
  EXPECT_EQ(estimateCycles(R, R.incumbent(), {}).cycles(), 6.5);
  EXPECT_EQ(idealCycles(R).cycles(), 3);
}

TEST(Bounds, NoOrderTakesLessTime) {
  for (uint32_t Seed = 0; Seed < 1000; ++Seed) {
    const Region R = withLoopAndAccumulators(randomRegion(1 + Seed % 40, Seed));
    Objective Goal =
        Seed % 3 ? randomObjective(Seed) : randomSpillObjective(Seed);
    Goal.TimesLoops = Seed % 2;
    for (const Order &Sequence : {R.incumbent(), randomOrder(R, Seed)})
      EXPECT_LE(lowerBounds(R, Goal).Ticks, measure(R, Sequence, Goal).Ticks)
          << Seed;
  }
}

static Bottleneck bottleneckOf(const Region &R) {
  return findBottleneck(R, std::vector(R.size(), Role::Work));
}

TEST(Bottleneck, OverlappingPortsShareTheirWork) {
  // Neither pair is as busy as the three together, and nor are all five.
  std::vector<Instruction> Code(6, on(0b011));
  Code.insert(Code.end(), 6, on(0b110));
  Code.push_back(on(0b11111));
  const Bottleneck Found = bottleneckOf(regionOn(FourWide, Code));
  EXPECT_EQ(Found.Cause, Limiter::Ports);
  EXPECT_EQ(Found.BusiestPorts, 0b111);
  EXPECT_EQ(Found.PortUse, (std::array<double, 16>{4, 4, 4, 0.5, 0.5}));
}

TEST(Bottleneck, ChainGoesRoundALoop) {
  Region R = regionOn(FourWide, {{}, after(0, 3), after(1, 20)});
  R.Carried = {{1, 0, 4}};
  const Bottleneck Found = bottleneckOf(R);
  EXPECT_EQ(Found.Cause, Limiter::Chain);
  EXPECT_EQ(Found.Bound, 7);
  EXPECT_EQ(Found.Chain, (Order{0, 1}));
}

TEST(Bottleneck, BoundLeavesOutSpillsAndMoves) {
  const Region R = regionOn(FourWide, std::vector<Instruction>(16));
  std::vector Roles(16, Role::Work);
  std::fill_n(Roles.begin(), 8, Role::Move);
  EXPECT_EQ(findBottleneck(R, Roles).Cause, Limiter::FrontEnd);
  EXPECT_EQ(findBottleneck(R, Roles).Bound, 2);
  std::fill_n(Roles.begin(), 4, Role::Spill);
  EXPECT_EQ(findBottleneck(R, Roles).Cause, Limiter::Spills);
}

TEST(Bottleneck, NoOrderBeatsTheBound) {
  for (uint32_t Seed = 0; Seed < 200; ++Seed) {
    const Region R = randomRegion(30, Seed);
    const TimedRegion Code(R, {});
    for (uint32_t Try = 0; Try < 20; ++Try) {
      Simulation Core(Code, {});
      Core.run(randomOrder(R, Try));
      // The model counts whole cycles, and ends as the last one starts.
      EXPECT_LE((bottleneckOf(R).Bound - 1) * double{TicksPerCycle},
                Core.progress().Finished)
          << Seed;
    }
  }
}

//===- ModelTest.cpp - Regions, costs, bounds and transforms --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"
#include "optsched/Cost/Cost.h"
#include "optsched/Model/Fusion.h"
#include "optsched/Model/GraphTransforms.h"
#include "optsched/Model/RegionFile.h"
#include "optsched/Search/ListScheduler.h"

using namespace optsched;

/// Two loads of latency 3, each followed by the store of its value.
static Region twoCopies() {
  Region R;
  R.Banks = {{"GPR", 1, 1, 0}};
  R.Nodes = {{.Latency = 3}, {}, {.Latency = 3}, {}};
  R.Values.resize(2);
  R.Preds = FlatLists<Edge>::group(4, {{1, {0, 3}}, {3, {2, 3}}});
  R.Defs = FlatLists<ValueId>::group(4, {{0, 0}, {2, 1}});
  R.Uses = FlatLists<ValueId>::group(4, {{1, 0}, {3, 1}});
  return R;
}

TEST(Cost, MatchesAnExampleWorkedByHand) {
  const Objective Goal{
      .Limits = {1}, .ScarceBanks = 1, .ExcessWeight = 7, .CycleWeight = 100};
  const Measures Serial = measure(twoCopies(), {0, 1, 2, 3}, Goal);
  EXPECT_EQ(Serial.Peak[0], 1U);
  EXPECT_EQ(Serial.Gaps, 2U);
  EXPECT_EQ(Serial.cost(Goal), 800U);

  const Measures Overlapped = measure(twoCopies(), {0, 2, 1, 3}, Goal);
  EXPECT_EQ(Overlapped.Peak[0], 2U);
  EXPECT_EQ(Overlapped.Pressure, 4U);
  EXPECT_EQ(Overlapped.Gaps, 4U);
  EXPECT_EQ(Overlapped.cost(Goal), 507U);
}

TEST(Cost, AReorderWindowHidesLatency) {
  Region R = twoCopies();
  R.Core.ReorderWindow = 8;
  EXPECT_EQ(measure(R, R.incumbent(), {}).cycles(), 5U);
  EXPECT_EQ(measure(R, R.incumbent(), {.Lookahead = 0}).cycles(), 8U);
}

TEST(Cost, ALoopTakesAsLongAsItsCarriedChain) {
  Region R = twoCopies();
  R.Core.ReorderWindow = 64;
  R.Carried = {{0, 0, 1}};
  EXPECT_EQ(measure(R, R.incumbent(), {.TimesLoops = true}).cycles(), 4U);
  R.Carried = {{1, 0, 20}};
  EXPECT_EQ(measure(R, R.incumbent(), {.TimesLoops = true}).cycles(), 23U);
}

TEST(Cost, ABusyResourceStalls) {
  Region R = twoCopies();
  R.Core.ResourceUnits = {1};
  R.Nodes[0].Resource = R.Nodes[2].Resource = 0;
  R.Nodes[0].ResourceCycles = R.Nodes[2].ResourceCycles = 10;
  EXPECT_EQ(measure(R, {0, 2, 1, 3}, {}).cycles(), 14U);
}

TEST(Checker, RefusesEachKindOfBadOrder) {
  EXPECT_TRUE(checkOrder(twoCopies(), {2, 0, 3, 1}));
  EXPECT_TRUE(failsWith(checkOrder(twoCopies(), {1, 0, 2, 3}),
                        "before its predecessor 0"));
  EXPECT_TRUE(failsWith(checkOrder(twoCopies(), {0, 1, 2, 2}), "placed twice"));
  EXPECT_TRUE(failsWith(checkOrder(twoCopies(), {0, 1, 2, 9}), "unknown"));
  EXPECT_TRUE(failsWith(checkOrder(twoCopies(), {0, 1, 2}), "3 nodes, not 4"));
}

TEST(Validation, NamesEachBrokenInvariant) {
  const std::pair<void (*)(Region &), const char *> Cases[] = {
      {[](Region &R) { R.Nodes.resize(MaxRegionNodes + 1); },
       "1 to 50000 nodes"},
      {[](Region &R) { R.Preds.Starts[2] = 99; }, "do not match"},
      {[](Region &R) { R.Core.IssueWidth = 0; }, "issue width"},
      {[](Region &R) { R.Nodes[0].Resource = 0; }, "unknown resource"},
      {[](Region &R) { R.Preds.Items[0].Other = 3; }, "does not come before"},
      {[](Region &R) { R.Values[0].Bank = 1; }, "unknown bank"},
      {[](Region &R) { R.Uses.Items[0] = 7; }, "unknown or repeated"},
      {[](Region &R) { R.Defs.Items[1] = 0; }, "defined before"},
      {[](Region &R) { R.Preds.Items[1].Other = 1; }, "without an edge"}};
  EXPECT_TRUE(succeeds(validate(twoCopies())));
  for (const auto &[Break, Message] : Cases) {
    Region R = twoCopies();
    Break(R);
    EXPECT_TRUE(failsWith(validate(R), Message));
  }
}

TEST(Bounds, NeverExceedTheOptimum) {
  for (uint32_t Seed = 0; Seed < 200; ++Seed) {
    const Region R = randomRegion(6, Seed);
    const Objective Goal = randomObjective(Seed);
    EXPECT_LE(lowerBounds(R, Goal).cost(Goal), bruteForceCost(R, Goal)) << Seed;
  }
}

TEST(Fusion, AnyOrderOfGroupsIsLegalAndKeepsPairsAdjacent) {
  for (uint32_t Seed = 0; Seed < 100; ++Seed) {
    const Region R = randomRegion(40, Seed);
    const FusedRegion Fused = fuse(R, {{3, 4}, {10, 10 + Seed % 20}, {35, 36}});
    ASSERT_TRUE(succeeds(validate(Fused.Graph))) << Seed;
    const Order Sequence = Fused.expand(randomOrder(Fused.Graph, Seed));
    EXPECT_TRUE(succeeds(checkOrder(R, Sequence))) << Seed;
    EXPECT_EQ(positionsIn(Sequence)[3] + 1, positionsIn(Sequence)[4]) << Seed;
  }
}

TEST(Transforms, PruningChangesNeitherLegalityNorTime) {
  size_t Dropped = 0;
  for (uint32_t Seed = 0; Seed < 100; ++Seed) {
    const Region R = randomRegion(60, Seed);
    Region Pruned = R;
    pruneImpliedEdges(Pruned);
    ASSERT_TRUE(succeeds(validate(Pruned)));
    Dropped += R.Preds.Items.size() - Pruned.Preds.Items.size();
    const Order Sequence = randomOrder(Pruned, Seed);
    EXPECT_TRUE(succeeds(checkOrder(R, Sequence))) << Seed;
    EXPECT_EQ(measure(R, Sequence, {}).Ticks,
              measure(Pruned, Sequence, {}).Ticks)
        << Seed;
  }
  EXPECT_GT(Dropped, 0U);
}

TEST(Transforms, SuperiorityKeepsTheLowestPeak) {
  uint32_t Added = 0;
  for (uint32_t Seed = 0; Seed < 200; ++Seed) {
    const Region R = randomRegion(6, Seed);
    Region Ordered = R;
    Added += addSuperiorityEdges(Ordered, {.Pressure = true, .Repeat = true});
    const Objective Goal{.PeakExcessWeight = 1};
    EXPECT_EQ(bruteForceCost(Ordered, Goal), bruteForceCost(R, Goal)) << Seed;
  }
  EXPECT_GT(Added, 0U);
}

TEST(RegionFiles, RoundTrip) {
  const RegionFile File{"a\"b/<c>:0",
                        "cpu",
                        {CoreKind::Amdgpu, {1, 2, 3}, 4, false},
                        randomRegion(50, 1)};
  EXPECT_EQ(*parseRegionFile(formatRegionFile(File)), File);
}

TEST(RegionFiles, Version1StillOpens) {
  const Result<RegionFile> File = parseRegionFile(
      *readFile(INPUTS "/formats/region-v1.json", MaxRegionFileBytes));
  ASSERT_TRUE(succeeds(File));
  EXPECT_EQ(*File, (RegionFile{"copy:0",
                               "example",
                               {CoreKind::InOrder, {1}, 2, true},
                               twoCopies()}));
}

TEST(RegionFiles, ALoopKeepsItsCarriedEdgesAndItsSourceOrder) {
  const Result<RegionFile> File = parseRegionFile(
      *readFile(INPUTS "/formats/region-v1-loop.json", MaxRegionFileBytes));
  ASSERT_TRUE(succeeds(File));
  EXPECT_EQ(File->Graph.Carried, (std::vector<CarriedEdge>{{2, 0, 20}}));
  EXPECT_EQ(sourceOrder(File->Graph), (Order{2, 3, 0, 1}));
  EXPECT_EQ(*parseRegionFile(formatRegionFile(*File)), *File);
}

TEST(RegionFiles, DamageIsNamed) {
  const auto With = [](const std::string &Old, const std::string &New) {
    std::string Text = formatRegionFile({"f:0", "", {}, twoCopies()});
    return parseRegionFile(Text.replace(Text.find(Old), Old.size(), New));
  };
  EXPECT_TRUE(failsWith(parseRegionFile("{}"), "not a region file"));
  EXPECT_TRUE(failsWith(With("\"version\":1", "\"version\":2"),
                        "version 2 is unknown"));
  EXPECT_TRUE(
      failsWith(With("\"latency\":3", "\"latency\":259"), "from 0 to 255"));
  EXPECT_TRUE(failsWith(With("[[0,3]]", "[[2,3]]"), "does not come before"));
  EXPECT_TRUE(failsWith(With("[[0,3]]", std::string(100000, '[')),
                        "nested too deeply"));
  EXPECT_TRUE(failsWith(With("]}\n", ""), "damaged region file"));
}

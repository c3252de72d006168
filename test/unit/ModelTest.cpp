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
  R.MicroOps = FlatLists<MicroOp>::group(4, {});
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
  R.Core.ReorderWindow = R.Core.SchedulerSize = 8;
  R.MicroOps = FlatLists<MicroOp>::group(4, {{1, {1}}, {3, {1}}});
  // Dispatch ends in cycle 4, and the second store starts in cycle 5.
  EXPECT_EQ(measure(R, R.incumbent(), {}).Ticks,
            (3U * 4 + 5) * TicksPerCycle / 4);
  // The first store fills the scheduler until cycle 4. Then those are 6 and 7.
  EXPECT_EQ(measure(R, R.incumbent(), {.Lookahead = 1}).Ticks,
            (3U * 6 + 7) * TicksPerCycle / 4);
}

TEST(Cost, ALoopTakesAsLongAsItsCarriedChain) {
  Region R = twoCopies();
  R.Core.ReorderWindow = R.Core.SchedulerSize = 64;
  R.Carried = {{0, 0, 1}};
  EXPECT_EQ(measure(R, R.incumbent(), {.TimesLoops = true}).cycles(), 4U);
  R.Carried = {{1, 0, 20}};
  EXPECT_EQ(measure(R, R.incumbent(), {.TimesLoops = true}).cycles(), 23U);
}

TEST(Cost, ABusyPortStalls) {
  Region R = twoCopies();
  R.MicroOps = FlatLists<MicroOp>::group(4, {{0, {1, 10}}, {2, {1, 10}}});
  // The second load starts in cycle 10, and keeps its port until cycle 19.
  EXPECT_EQ(measure(R, {0, 2, 1, 3}, {}).cycles(), 19U);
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
      {[](Region &R) { R.MicroOps = {}; }, "do not match"},
      {[](Region &R) { R.Nodes[0].Instructions = 0; }, "no instruction"},
      {[](Region &R) { R.Core.ReorderWindow = 8; }, "needs a scheduler"},
      {[](Region &R) { R.Core.FoldedReloads = 101; }, "at most 100 reloads"},
      {[](Region &R) {
         R.MicroOps = FlatLists<MicroOp>::group(4, {{0, {1, 64}}});
       },
       "1 to 63 cycles"},
      {[](Region &R) { R.Carried = {{4, 0, 1}}; }, "unknown node"},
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
                        withLoopAndAccumulators(randomRegion(50, 1))};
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

TEST(RegionFiles, AResourceOfVersion1BecomesPorts) {
  std::string Text =
      *readFile(INPUTS "/formats/region-v1.json", MaxRegionFileBytes);
  const auto Replace = [&](const std::string &Old, const std::string &New) {
    Text.replace(Text.find(Old), Old.size(), New);
  };
  Replace("\"issue_width\": 1", "\"issue_width\": 4");
  Replace("\"latency\": 3",
          R"("latency": 3, "resource": 1, "resource_cycles": 9)");
  EXPECT_TRUE(failsWith(parseRegionFile(Text), "unknown resource"));
  Replace("\"resource_units\": []", "\"resource_units\": [1, 2]");
  const Result<RegionFile> File = parseRegionFile(Text);
  ASSERT_TRUE(succeeds(File));
  EXPECT_EQ(File->Graph.MicroOps,
            FlatLists<MicroOp>::group(4, {{0, {0b110, 9}}}));
}

TEST(RegionFiles, Version2StillOpens) {
  const Result<RegionFile> File = parseRegionFile(
      *readFile(INPUTS "/formats/region-v2.json", MaxRegionFileBytes));
  ASSERT_TRUE(succeeds(File));
  const Region &R = File->Graph;
  EXPECT_TRUE(File->Around.SeeksTime);
  EXPECT_EQ(R.Core, (Machine{4, 64, 20, 4, 8, {5, 8, 8}, {4, 10, 10}, 50}));
  EXPECT_EQ(
      R.Nodes,
      (std::vector<Node>{
          {1, 2, 9}, {1, 1, 4, false, true, 1}, {1, 1, 0, true}, {2, 1, 1}}));
  EXPECT_EQ(R.MicroOps,
            FlatLists<MicroOp>::group(
                4, {{0, {4, 1, -5}}, {0, {1, 3}}, {1, {3}}, {3, {8}}}));
  EXPECT_EQ(R.Preds, FlatLists<Edge>::group(
                         4, {{1, {0, 9}}, {2, {0, 9}}, {3, {1, 0, false}}}));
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
  EXPECT_TRUE(failsWith(With("\"version\":2", "\"version\":3"),
                        "version 3 is unknown"));
  EXPECT_TRUE(
      failsWith(With("\"latency\":3", "\"latency\":259"), "from 0 to 255"));
  EXPECT_TRUE(failsWith(With("[[0,3,", "[[2,3,"), "does not come before"));
  EXPECT_TRUE(
      failsWith(With("[[0,3,", std::string(100000, '[')), "nested too deeply"));
  EXPECT_TRUE(failsWith(With("\"micro_ops\":[", "\"micro_ops\":[[1,1,128]"),
                        "from -128 to 127"));
  EXPECT_TRUE(failsWith(With("}\n", ""), "damaged region file"));
}

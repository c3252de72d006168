//===- SpillsTest.cpp - Tests of the spill simulation ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Spills.h"
#include "Helpers.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Search/ListScheduler.h"

#include <numeric>
#include <set>

using namespace optsched;

/// Belady's rule as textbooks give it: forwards, with a register file.
static uint32_t countEvictions(const Region &R, const Order &Sequence,
                               uint32_t Registers) {
  std::vector<std::set<uint32_t>> Reads(R.Values.size());
  for (uint32_t At = 0; At < R.size(); ++At)
    for (const ValueId V : R.Uses[Sequence[At]])
      Reads[V].insert(At);
  for (ValueId V = 0; V < R.Values.size(); ++V)
    if (R.Values[V].LiveOut)
      Reads[V].insert(R.size());

  std::set<ValueId> Held;
  uint32_t Evictions = 0;
  const auto Load = [&](std::span<const ValueId> Values, bool AllAtOnce) {
    Held.insert(Values.begin(), Values.end());
    for (; Held.size() > Registers; ++Evictions)
      Held.erase(std::ranges::max(Held, {}, [&](ValueId V) {
        return AllAtOnce && std::ranges::count(Values, V)
                   ? 0
                   : 1 + *Reads[V].begin();
      }));
  };
  const std::vector<NodeId> Definers = R.definers();
  for (ValueId V = 0; V < R.Values.size(); ++V)
    if (Definers[V] == NoNode)
      Load({&V, 1}, /*AllAtOnce=*/false);
  for (uint32_t At = 0; At < R.size(); ++At) {
    Load(R.Uses[Sequence[At]], /*AllAtOnce=*/true);
    for (const ValueId V : R.Uses[Sequence[At]])
      Reads[V].erase(At);
    std::erase_if(Held, [&](ValueId V) { return Reads[V].empty(); });
    Load(R.Defs[Sequence[At]], /*AllAtOnce=*/true);
    std::erase_if(Held, [&](ValueId V) { return Reads[V].empty(); });
  }
  return Evictions;
}

TEST(Spills, PackingMissesAsOftenAsFurthestNextUseEvicts) {
  uint32_t Total = 0;
  for (uint32_t Seed = 0; Seed < 200; ++Seed) {
    Region R = randomRegion(5 + Seed, Seed);
    for (LiveValue &V : R.Values)
      V = {.LiveOut = V.LiveOut};
    const Order Sequence = randomOrder(R, Seed);
    const uint8_t Registers = 3 + Seed % 30;
    const SpillPlan Plan = planSpills(R, Sequence, {.Registers = Registers});
    const uint32_t Misses = std::reduce(Plan.Misses.begin(), Plan.Misses.end());
    EXPECT_EQ(Misses, countEvictions(R, Sequence, Registers)) << Seed;
    Total += Misses;
  }
  EXPECT_GT(Total, 1000U);
}

/// A value is written and read twice. Before each read, another comes and goes.
static Region twiceInterrupted() {
  Region R;
  R.Banks = {{"GPR", 1, 1, 0}};
  R.Nodes.resize(7);
  R.Values.resize(3);
  R.Preds = FlatLists<Edge>::group(7, {});
  R.Defs = FlatLists<ValueId>::group(7, {{0, 0}, {1, 1}, {4, 2}});
  R.Uses = FlatLists<ValueId>::group(7, {{2, 1}, {3, 0}, {5, 2}, {6, 0}});
  return R;
}

constexpr Objective OneRegister{.Registers = 1, .MissPrices = {200, 100, 30}};

TEST(Spills, AValueIsStoredOnceHoweverOftenItIsReloaded) {
  const Region R = twiceInterrupted();
  const SpillPlan Plan = planSpills(R, R.incumbent(), OneRegister);
  EXPECT_EQ(Plan.Instructions, 3U);
  EXPECT_EQ(Plan.Price, 300U);
  EXPECT_EQ(planSpills(R, {0, 3, 6, 1, 2, 4, 5}, OneRegister).Price, 0U);
}

TEST(Spills, AConstantIsRecomputedRatherThanSpilled) {
  Region R = twiceInterrupted();
  R.Values[0].Rematerializable = true;
  const SpillPlan Plan = planSpills(R, R.incumbent(), OneRegister);
  EXPECT_EQ(Plan.Instructions, 0U);
  EXPECT_EQ(Plan.Price, 60U);
}

TEST(Spills, AGroupIsSpilledWhole) {
  Region R = twiceInterrupted();
  R.Values[0].Weight = 4;
  Objective Goal = OneRegister;
  Goal.Registers = 4;
  EXPECT_EQ(planSpills(R, R.incumbent(), Goal).Price, 4 * 300U);
  Goal.Registers = 5;
  EXPECT_EQ(planSpills(R, R.incumbent(), Goal).Price, 0U);
}

TEST(Spills, ANarrowValueMayBlockAllButItsOwnPartOfAGroup) {
  Region R = twiceInterrupted();
  R.Values[0].Weight = 8;
  EXPECT_EQ(alignmentLoss(R)[0], 7U);
  R.Values[1].Weight = R.Values[2].Weight = 8;
  EXPECT_EQ(alignmentLoss(R)[0], 0U);
}

TEST(Spills, SavesForTheCallerCountWhereTheyAreMade) {
  FunctionModel F{.Banks = {{"GPR", 4, 0, 0}},
                  .Peak = {2},
                  .Blocks = {{.SavesPerPair = 4}},
                  .Regions = {{.Code = twiceInterrupted(), .Peak = {2}}}};
  RegionModel &R = F.Regions[0];
  R.Code.Banks = F.Banks;
  EXPECT_EQ(expectedSpills(F, R, R.Code.incumbent()), 4U);
  EXPECT_EQ(expectedSpills(F, R, {0, 3, 6, 1, 2, 4, 5}), 2U);
}

TEST(Spills, ARegisterThatOthersCouldKeepHasItsPrice) {
  const Region R = twiceInterrupted();
  const Objective Goal{.Registers = 3, .Idle = 2, .IdlePrice = 7};
  EXPECT_EQ(planSpills(R, R.incumbent(), Goal).Price, 7U);
  EXPECT_EQ(planSpills(R, {0, 3, 6, 1, 2, 4, 5}, Goal).Price, 0U);
}

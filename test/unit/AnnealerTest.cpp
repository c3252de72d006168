//===- AnnealerTest.cpp - Tests of whole-region annealing -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Annealer.h"
#include "Helpers.h"
#include "Search/Annealing/TimeLedger.h"
#include "Search/Annealing/ValueLedger.h"
#include "optsched/Search/ListScheduler.h"

using namespace optsched;

static Order reversed(const Order &Nodes) {
  return {Nodes.rbegin(), Nodes.rend()};
}

/// Swaps random neighbours, has \p Price judge each swap and keep or undo it,
/// and returns the share that it priced as the cost from scratch does.
static double shareExact(const Region &R, const Objective &Goal, Order &Nodes,
                         auto Price) {
  std::mt19937 Engine(R.size());
  int Exact = 0;
  int Tried = 0;
  while (Tried < 100) {
    const uint32_t At = Engine() % (R.size() - 1);
    const Order Before = Nodes;
    std::swap(Nodes[At], Nodes[At + 1]);
    const bool Keeps = checkOrder(R, reversed(Nodes)) && ++Tried % 2;
    if (checkOrder(R, reversed(Nodes))) {
      const auto Change = static_cast<int64_t>(
          costOf(R, reversed(Nodes), Goal) - costOf(R, reversed(Before), Goal));
      Exact += Price(Move{At, At + 2, std::span(Before).subspan(At, 2)},
                     Keeps) == Change;
    }
    if (!Keeps)
      Nodes = Before;
  }
  return Exact / 100.0;
}

static double shareOfValuesExact(const Region &R, Objective Goal) {
  Goal.PeakExcessWeight = Goal.BankPeaksWeight = Goal.CycleWeight = 0;
  Order Nodes = reversed(R.incumbent());
  ValueLedger Values(R, Goal, Nodes);
  Values.reset();
  return shareExact(R, Goal, Nodes, [&](const Move &M, bool Keeps) {
    int64_t Change = Values.pricePressure(M);
    Change += Values.priceSpills(M, INT64_MAX);
    Keeps ? Values.keep(M) : Values.undo();
    return Change;
  });
}

TEST(Annealer, PricesPressureExactly) {
  for (uint32_t Seed = 0; Seed < 30; ++Seed)
    EXPECT_EQ(
        shareOfValuesExact(randomRegion(200, Seed), randomObjective(Seed)), 1)
        << Seed;
}

TEST(Annealer, PricesNearlyAllChangesInSpillsExactly) {
  double Sum = 0;
  for (uint32_t Seed = 0; Seed < 60; ++Seed) {
    const Region R = randomRegion(200, Seed);
    Sum += shareOfValuesExact(Seed % 2 ? R : withoutGroups(R),
                              randomSpillObjective(Seed));
  }
  EXPECT_GT(Sum / 60, 0.98);
}

TEST(Annealer, PricesMostChangesInTimeExactly) {
  const Objective Goal{.CycleWeight = TicksPerCycle};
  double Sum = 0;
  for (uint32_t Seed = 0; Seed < 30; ++Seed) {
    const Region R = randomRegion(200, Seed);
    Order Nodes = reversed(R.incumbent());
    TimeLedger Time(R, Goal, Nodes);
    Time.reset();
    Sum += shareExact(R, Goal, Nodes, [&](const Move &M, bool Keeps) {
      const int64_t Change = Time.price(M);
      if (Keeps)
        Time.keep(M);
      return Change;
    });
  }
  EXPECT_GT(Sum / 30, 0.9);
}

TEST(Annealer, KeepsOrdersLegalAndMakesThemCheaper) {
  for (uint32_t Seed = 0; Seed < 60; ++Seed) {
    const Region R = randomRegion(1 + 5 * Seed, Seed);
    const Objective Goal = randomSpillObjective(Seed);
    const Order Start = randomOrder(R, Seed);
    Annealer Chain(R, Goal, Start, Seed);
    for (const uint32_t Temperature : {20, 10, 0}) {
      Chain.sweep(Temperature);
      ASSERT_TRUE(succeeds(checkOrder(R, Chain.order()))) << Seed;
    }
    if (R.size() > 50) {
      EXPECT_LT(costOf(R, Chain.order(), Goal), costOf(R, Start, Goal)) << Seed;
    }
  }
}

TEST(Annealer, CarriesANodeAcrossTheRegion) {
  // The first node's result is read only by the last. The rest form a chain.
  constexpr uint32_t Size = 2 * 256 + 100;
  Region R;
  R.Banks = {{"GPR", 1, 1, 0}};
  R.Nodes.resize(Size);
  R.Values.resize(1);
  std::vector<std::pair<uint32_t, Edge>> Edges{{Size - 1, {0, 0}}};
  for (NodeId N = 2; N < Size; ++N)
    Edges.push_back({N, {N - 1, 0}});
  R.Preds = FlatLists<Edge>::group(Size, Edges);
  R.Defs = FlatLists<ValueId>::group(Size, {{0, 0}});
  R.Uses = FlatLists<ValueId>::group(Size, {{Size - 1, 0}});
  const Objective Goal{.ScarceBanks = 1, .PressureWeight = 1};
  Annealer Chain(R, Goal, R.incumbent(), 0);
  for (int Sweep = 0; Sweep < 30; ++Sweep)
    Chain.sweep(0);
  EXPECT_EQ(Chain.order()[Size - 2], 0U);
}

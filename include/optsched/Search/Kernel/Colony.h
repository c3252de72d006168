//===- Colony.h - The phases of a colony ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A back end runs startColony() for each window. Then, until all are done, it
// runs explore() for each group of each window and conclude() for each window,
// with a device-wide barrier after each phase.
//
// Every lane of a group calls these together, with the same arguments. Shared
// memory must be 8-byte aligned and KERNEL_SHARED_BYTES large. It is free again
// on return.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_COLONY_H
#define OPTSCHED_SEARCH_KERNEL_COLONY_H

#include "optsched/Search/Kernel/Ant.h"
#include "optsched/Search/Kernel/LocalSearch.h"
#include "optsched/Search/Kernel/Pheromone.h"

KERNEL_BEGIN

/// One window's part of the batch.
struct Colony {
  KERNEL_GLOBAL const uint32_t *Image;
  KERNEL_GLOBAL const struct WindowHeader *Header;
  KERNEL_GLOBAL struct WindowState *State;
  KERNEL_GLOBAL uint32_t *BestOrder;
  KERNEL_GLOBAL uint32_t *Trails;
};

/// The memory that lanes of a group exchange results through.
struct Group {
  KERNEL_SHARED uint64_t *Keys;
  /// Lane zero's order. Lane L's starts L bytes on.
  KERNEL_SHARED uint8_t *LaneOrders;
  /// What the lanes start from, the best that they return, and the best so far.
  KERNEL_SHARED uint8_t *Current;
  KERNEL_SHARED uint8_t *Winner;
  KERNEL_SHARED uint8_t *Best;
};

/// A key is cost << 16 | worker, so the smallest is unique.
#define KERNEL_NO_KEY (~(uint64_t)0)
#define KERNEL_FOR_EACH(I, Count)                                              \
  for (uint32_t I = KERNEL_LANE; (I) < (Count); (I) += KERNEL_LANES)

KERNEL_FN uint64_t loadCost(KERNEL_GLOBAL const uint32_t *Words) {
  return (uint64_t)Words[1] << 32 | Words[0];
}

KERNEL_FN void storeCost(KERNEL_GLOBAL uint32_t *Words, uint64_t Cost) {
  Words[0] = (uint32_t)Cost;
  Words[1] = (uint32_t)(Cost >> 32);
}

KERNEL_FN struct Colony findColony(KERNEL_GLOBAL const uint32_t *Images,
                                   KERNEL_GLOBAL uint32_t *Outputs,
                                   KERNEL_GLOBAL uint32_t *Workspace,
                                   struct WindowPlace Place) {
  struct Colony C;
  C.Image = Images + Place.Image;
  C.Header = (KERNEL_GLOBAL const struct WindowHeader *)C.Image;
  C.State = (KERNEL_GLOBAL struct WindowState *)(Outputs + Place.Output);
  C.BestOrder = Outputs + Place.Output + StateWords;
  C.Trails = Workspace + Place.Workspace;
  return C;
}

/// A cost in two words, an order, and the ants' costs together in two words.
KERNEL_FN KERNEL_GLOBAL uint32_t *groupResult(const struct Colony *C,
                                              uint32_t GroupId) {
  const uint32_t Size = C->Header->Nodes;
  return C->Trails +
         (TrailsPerNode * (Size + 1) + GroupId * (Size + GroupCostWords));
}

/// See IterationCosts.
KERNEL_FN KERNEL_GLOBAL uint32_t *history(const struct Colony *C) {
  return C->BestOrder + C->Header->Nodes;
}

/// Divides shared memory and copies the image into it. Ends with a barrier.
KERNEL_FN void loadWindow(const struct Colony *C,
                          KERNEL_SHARED uint64_t *Shared, struct Worker *W,
                          struct Group *G) {
  const uint32_t Size = C->Header->Nodes;
  const uint32_t ImageWords = C->Header->Words;
  KERNEL_SHARED uint32_t *Image =
      (KERNEL_SHARED uint32_t *)(Shared + slot(1 + RingWords));
  KERNEL_SHARED uint32_t *Words =
      Image + ImageWords + TrailsPerNode * (Size + 1);
  KERNEL_SHARED uint16_t *Stamps =
      (KERNEL_SHARED uint16_t *)(Words + slot(Size + C->Header->LeadOut +
                                              C->Header->Accumulators));
  G->Keys = Shared;
  G->LaneOrders = (KERNEL_SHARED uint8_t *)(Stamps + slot(C->Header->Values));
  G->Current = G->LaneOrders + slot(2 * Size);
  G->Winner = G->Current + Size;
  G->Best = G->Winner + Size;

  W->Image = Image;
  W->Header = (KERNEL_SHARED const struct WindowHeader *)Image;
  W->Nodes = (KERNEL_SHARED const struct WindowNode *)(Image + HeaderWords);
  W->Trails = Image + ImageWords;
  W->Best = G->Current;
  W->Places = G->Best;
  W->Words = Words + KERNEL_LANE;
  W->Ring = Shared + KERNEL_LANES + KERNEL_LANE;
  W->Stamps = Stamps + KERNEL_LANE;
  W->Order = G->LaneOrders + KERNEL_LANE;
  W->Backup = W->Order + slot(Size);
  W->Size = Size;
  for (uint32_t B = 0; B < 3; ++B)
    W->Limits[B] = C->Header->Limits[B];

  KERNEL_FOR_EACH(I, ImageWords) { Image[I] = C->Image[I]; }
  KERNEL_BARRIER();
}

/// Lays pheromone along an order. The start is the node numbered Nodes.
KERNEL_FN void layTrails(const struct Colony *C,
                         KERNEL_GLOBAL const uint32_t *Order) {
  const uint32_t Size = C->Header->Nodes;
  KERNEL_FOR_EACH(I, Size) {
    const uint32_t From = I == 0 ? Size : Order[I - 1];
    layTrail(C->Trails + From * TrailsPerNode, Order[I],
             C->Header->Evaporation);
  }
}

/// Seeds the colony with the order that the window arrived in.
KERNEL_FN void startColony(const struct Colony *C,
                           KERNEL_SHARED uint64_t *Shared) {
  struct Worker W;
  struct Group G;
  loadWindow(C, Shared, &W, &G);
  KERNEL_FOR_EACH(I, TrailsPerNode * (W.Size + 1)) { C->Trails[I] = 0; }
  KERNEL_FOR_EACH(I, W.Size) { C->BestOrder[I] = I; }
  KERNEL_FOR_EACH(I, IterationWords * C->Header->Iterations) {
    history(C)[I] = 0;
  }
  if (KERNEL_LANE == 0) {
    for (uint32_t I = 0; I < W.Size; ++I)
      W.Order[slot(I)] = (uint8_t)I;
    uint64_t Cost = priceRegisters(&W);
    Cost += priceTime(&W);
    storeCost(C->State->Cost, Cost);
    storeCost(C->State->StartCost, Cost);
    C->State->Iterations = 0;
    C->State->Stagnant = 0;
    C->State->Done = Cost <= loadCost(C->Header->Bound);
  }
  KERNEL_BARRIER();
  layTrails(C, C->BestOrder);
}

/// Copies the order of the lane with the smallest key to G->Winner, if that key
/// is below \p WinningKey. Every lane gets the smaller of the two back, and
/// has all lanes' costs added to its \p Sum.
KERNEL_FN uint64_t selectBestLane(const struct Group *G, uint32_t Size,
                                  uint64_t OwnKey, uint64_t WinningKey,
                                  uint64_t *Sum) {
  G->Keys[KERNEL_LANE] = OwnKey;
  KERNEL_BARRIER();
  uint32_t BestLane = KERNEL_LANES;
  for (uint32_t Lane = 0; Lane < KERNEL_LANES; ++Lane) {
    const uint64_t Key = G->Keys[Lane];
    *Sum += Key == KERNEL_NO_KEY ? 0 : Key >> 16;
    BestLane = Key < WinningKey ? Lane : BestLane;
    WinningKey = Key < WinningKey ? Key : WinningKey;
  }
  if (BestLane < KERNEL_LANES) {
    KERNEL_FOR_EACH(I, Size) {
      G->Winner[I] = G->LaneOrders[slot(I) + BestLane];
    }
  }
  KERNEL_BARRIER();
  return WinningKey;
}

/// Runs the group's ants. The best order is left in G->Winner, and the sum of
/// all costs in \p SumWords.
KERNEL_FN uint64_t runAnts(const struct Worker *W, const struct Group *G,
                           uint32_t Stream, KERNEL_GLOBAL uint32_t *SumWords) {
  const uint32_t Ants = W->Header->AntsPerGroup;
  const struct Stretch Free = drawStretch(W, scramble(Stream));
  uint64_t WinningKey = KERNEL_NO_KEY;
  uint64_t Sum = 0;
  for (uint32_t First = 0; First < Ants; First += KERNEL_LANES) {
    const uint32_t Ant = First + KERNEL_LANE;
    uint64_t Key = KERNEL_NO_KEY;
    if (Ant < Ants) {
      const uint64_t Registers = buildOrder(W, Free, substream(Stream, Ant));
      Key = (Registers + priceTime(W)) << 16 | Ant;
    }
    WinningKey = selectBestLane(G, W->Size, Key, WinningKey, &Sum);
  }
  if (KERNEL_LANE == 0)
    storeCost(SumWords, Sum);
  return WinningKey >> 16;
}

/// Runs every chain from G->Current. The best end is left in G->Winner.
KERNEL_FN uint64_t runChains(const struct Worker *W, const struct Group *G,
                             uint64_t Cost, uint32_t Temperature,
                             uint32_t Stream) {
  const uint32_t Chains = W->Header->Chains;
  uint64_t WinningKey = KERNEL_NO_KEY;
  uint64_t Unused = 0;
  for (uint32_t First = 0; First < Chains; First += KERNEL_LANES) {
    const uint32_t Chain = First + KERNEL_LANE;
    uint64_t Key = KERNEL_NO_KEY;
    if (Chain < Chains) {
      for (uint32_t I = 0; I < W->Size; ++I)
        W->Order[slot(I)] = G->Current[I];
      Key =
          anneal(W, Cost, Temperature, substream(Stream, Chain)) << 16 | Chain;
    }
    WinningKey = selectBestLane(G, W->Size, Key, WinningKey, &Unused);
  }
  return WinningKey >> 16;
}

/// One group's iteration: its ants, then local search on the best of them.
KERNEL_FN void explore(const struct Colony *C, uint32_t GroupId,
                       KERNEL_SHARED uint64_t *Shared) {
  struct Worker W;
  struct Group G;
  loadWindow(C, Shared, &W, &G);
  KERNEL_FOR_EACH(I, TrailsPerNode * (W.Size + 1)) {
    W.Trails[I] = C->Trails[I];
  }
  KERNEL_FOR_EACH(I, W.Size) {
    G.Current[I] = (uint8_t)C->BestOrder[I];
    G.Best[C->BestOrder[I]] = (uint8_t)I;
  }
  KERNEL_BARRIER();
  const uint32_t Stream =
      substream(substream(W.Header->Seed, C->State->Iterations), GroupId);
  uint64_t Cost = runAnts(&W, &G, Stream, groupResult(C, GroupId) + 2 + W.Size);

  // Odd groups polish an ant that is not yet ahead, in case it ends up so.
  const uint64_t ColonyCost = loadCost(C->State->Cost);
  const uint32_t Steps = W.Header->Steps;
  const bool FromAnt = W.Header->AntsPerGroup != 0 &&
                       (Cost < ColonyCost || Steps == 0 || (GroupId & 1));
  Cost = FromAnt ? Cost : ColonyCost;
  KERNEL_FOR_EACH(I, W.Size) {
    G.Best[I] = G.Current[I] = FromAnt ? G.Winner[I] : (uint8_t)C->BestOrder[I];
  }
  KERNEL_BARRIER();

  uint64_t BestCost = Cost;
  for (uint32_t Step = 0; Step < Steps; ++Step) {
    const uint32_t Coldest = W.Header->EndTemperature;
    const uint32_t Temperature = Coldest + (W.Header->Temperature - Coldest) *
                                               (Steps - 1 - Step) / Steps;
    Cost = runChains(&W, &G, Cost, Temperature, substream(~Stream, Step));
    const bool IsKept = Cost <= BestCost || Coldest != 0;
    KERNEL_FOR_EACH(I, W.Size) {
      G.Current[I] = G.Winner[I];
      G.Best[I] = IsKept ? G.Winner[I] : G.Best[I];
    }
    BestCost = IsKept ? Cost : BestCost;
    KERNEL_BARRIER();
  }

  KERNEL_GLOBAL uint32_t *Result = groupResult(C, GroupId);
  KERNEL_FOR_EACH(I, W.Size) { Result[2 + I] = G.Best[I]; }
  if (KERNEL_LANE == 0)
    storeCost(Result, BestCost);
  KERNEL_BARRIER();
}

/// Takes the best of the groups' results, updates the pheromone, and decides
/// whether the colony goes on. Needs no shared memory.
KERNEL_FN void conclude(const struct Colony *C) {
  KERNEL_GLOBAL const uint32_t *Winner = groupResult(C, 0);
  uint64_t AntSum = 0;
  for (uint32_t GroupId = 0; GroupId < C->Header->Groups; ++GroupId) {
    KERNEL_GLOBAL const uint32_t *Own = groupResult(C, GroupId);
    AntSum += loadCost(Own + 2 + C->Header->Nodes);
    Winner = loadCost(Own) < loadCost(Winner) ? Own : Winner;
  }
  const uint64_t Cost = loadCost(Winner);
  const uint64_t Before = loadCost(C->State->Cost);
  const bool IsKept = Cost <= Before || C->Header->EndTemperature != 0;
  if (IsKept) {
    KERNEL_FOR_EACH(I, C->Header->Nodes) { C->BestOrder[I] = Winner[2 + I]; }
  }
  KERNEL_BARRIER();

  const uint32_t Iterations = C->State->Iterations + 1;
  layTrails(C, reinforcesColonyBest(Iterations) ? C->BestOrder : Winner + 2);
  KERNEL_BARRIER();
  if (KERNEL_LANE == 0) {
    KERNEL_GLOBAL uint32_t *Costs =
        history(C) + IterationWords * (Iterations - 1);
    storeCost(Costs, Cost);
    storeCost(Costs + 2, AntSum);
    storeCost(C->State->Cost, IsKept ? Cost : Before);
    C->State->Iterations = Iterations;
    C->State->Stagnant = Cost < Before ? 0 : C->State->Stagnant + 1;
    C->State->Done = Iterations >= C->Header->Iterations ||
                     C->State->Stagnant > C->Header->Patience ||
                     Cost <= loadCost(C->Header->Bound);
  }
  KERNEL_BARRIER();
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_COLONY_H

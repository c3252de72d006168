//===- Ant.h - One ant builds one order -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ants work from the last instruction up, where few nodes are ready at a time
// and a node's effect on pressure is plain. Each is a single lane.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_ANT_H
#define OPTSCHED_SEARCH_KERNEL_ANT_H

#include "optsched/Search/Kernel/Timing.h"

KERNEL_BEGIN

enum {
  CandidatesAtOnce = 4,
  NewestCandidates = 2 * CandidatesAtOnce,
  RescueSteps = 8
};

/// How much an ant cares about each sign of a good pick. Every ant draws its
/// own, so the colony ranges from followers of trails to greedy list
/// schedulers.
struct HeuristicWeights {
  int32_t Trail;
  /// For each register freed, when a bank is nearly full and when none is.
  int32_t TightPressure;
  int32_t SlackPressure;
  /// For reading values that were touched a moment ago.
  int32_t Locality;
  /// For touching a value that is about to lose its register.
  int32_t Rescue;
  int32_t Stall;
  /// The ticks of latency that it trusts the core to hide.
  int32_t Slack;
  int32_t Depth;
  /// For keeping to the colony's best order.
  int32_t Position;
};

/// Zero, or a power of two times \p Unit up to 64 times that.
KERNEL_FN int32_t drawWeight(uint32_t Bits, int32_t Unit) {
  return Unit * ((1 << (Bits & 7)) >> 1);
}

KERNEL_FN struct HeuristicWeights drawWeights(const struct Worker *W,
                                              uint32_t Bits) {
  const int32_t Heuristic = W->Header->UseHeuristic != 0;
  const int32_t Timed = W->Header->CycleWeight != 0 ? Heuristic : 0;
  struct HeuristicWeights T;
  T.Trail = drawWeight(Bits, 1) + 1 - Heuristic;
  T.TightPressure = drawWeight(Bits >> 3, 64) * Heuristic;
  T.SlackPressure = T.TightPressure >> (2 * ((Bits >> 6) & 3));
  T.Locality = drawWeight(Bits >> 8, 2) * Heuristic;
  T.Stall = drawWeight(Bits >> 11, 4) * Timed;
  T.Depth = drawWeight(Bits >> 14, 2) * Timed;
  T.Position = drawWeight(Bits >> 17, 1) * Heuristic;
  T.Rescue = drawWeight(Bits >> 20, 16) * Heuristic;
  T.Slack = W->Header->Core.Window ? drawWeight(Bits >> 23, TicksPerCycle) : 0;
  return T;
}

/// Until a node is placed, its word is this | the tick when it is ready << 8 |
/// its unplaced successors.
#define KERNEL_UNPLACED 0x80000000U

KERNEL_FN int32_t readyIn(uint32_t Word) {
  return (int32_t)((Word & ~KERNEL_UNPLACED) >> 8);
}

/// The steps in which the ants of a group choose for themselves. Elsewhere they
/// follow the colony's best order, or else none would come near it.
struct Stretch {
  uint32_t First;
  uint32_t End;
};

KERNEL_FN struct Stretch drawStretch(const struct Worker *W, uint32_t Bits) {
  const uint32_t Scale = below(Bits, W->Header->StretchScales);
  const uint32_t Length = (uint32_t)larger((int32_t)(W->Size >> Scale), 2);
  struct Stretch Own;
  Own.First = below(Bits >> 16, W->Size - Length + 1);
  Own.End = Own.First + Length;
  return Own;
}

/// What an ant knows at one step.
struct AntState {
  uint32_t Trails[TrailsPerNode];
  int32_t PressureWeight;
  /// Stamps above this are recent.
  int32_t Recent;
  /// A value with a stamp below this has lost its register.
  int32_t Held;
  /// A node that is ready later than this stalls the core.
  int32_t StallAfter;
};

/// The score of placing node \p N next. docs/colony.md gives the formula.
KERNEL_FN int32_t desirability(const struct Worker *W,
                               const struct HeuristicWeights *T,
                               const struct AntState *Now, uint32_t N) {
  const uint32_t Traits = W->Nodes[N].Traits;
  const uint32_t SampledUses = W->Nodes[N].SampledUses;
  int32_t Freed = (int32_t)(Traits & 255);
  int32_t Recency = 0;
  int32_t Rescued = 0;
  for (uint32_t I = 0; I < 3; ++I) {
    const int32_t Stamp =
        stampOf(W->Stamps[slot(valueIn(SampledUses >> (10 * I)))]);
    Freed -= Stamp < LiveStamp ? Stamp : Stamp < Now->Held;
    Rescued += (uint32_t)(Stamp - Now->Held) < RescueSteps;
    Recency += larger(Stamp - Now->Recent, 0);
  }
  int32_t Pheromone = 0;
  for (uint32_t I = 0; I < TrailsPerNode; ++I)
    Pheromone +=
        (Now->Trails[I] & 255) == N ? (int32_t)(Now->Trails[I] >> 8) : 0;
  const int32_t Ready = readyIn(W->Words[slot(N)]);
  return T->Trail * Pheromone + Now->PressureWeight * Freed +
         T->Locality * Recency + T->Rescue * Rescued -
         T->Stall * (larger(Ready - Now->StallAfter, 0) >> 3) +
         T->Depth * (int32_t)(Traits >> 8) -
         T->Position * (int32_t)W->Places[N];
}

/// Chooses among the ready nodes, which lie in the order from \p First to
/// \p End, and returns the position.
KERNEL_FN uint32_t pickNode(const struct Worker *W,
                            const struct HeuristicWeights *T,
                            const struct AntState *Now, uint32_t First,
                            uint32_t End, uint32_t Bits) {
  const bool Explores = high(Bits) < W->Header->Exploration;
  if (Explores && W->Header->Tournament) {
    const uint32_t A = First + below(Bits, End - First);
    const uint32_t B = First + below(scramble(Bits), End - First);
    return desirability(W, T, Now, W->Order[slot(A)]) >
                   desirability(W, T, Now, W->Order[slot(B)])
               ? A
               : B;
  }
  // A little noise breaks ties. Much of it makes a draw that favours
  // desirability.
  const uint32_t NoiseShift = Explores ? 18 : 28;
  // Of a long list, an ant sees the front and the nodes that became ready last.
  const uint32_t Newest = (uint32_t)larger((int32_t)End - NewestCandidates,
                                           (int32_t)First + CandidatesAtOnce);
  uint32_t Choice = First;
  int32_t Best = -0x7fffffff;
  for (uint32_t Batch = First; Batch < End;
       Batch = Batch == First ? Newest : Batch + CandidatesAtOnce) {
    // A fixed count lets the loads of several nodes overlap.
    for (uint32_t I = 0; I < CandidatesAtOnce; ++I) {
      const uint32_t At = Batch + I < End ? Batch + I : End - 1;
      Bits = Bits * 0x2c9277b5U + 0xac564b05U;
      const int32_t Score = desirability(W, T, Now, W->Order[slot(At)]) +
                            (int32_t)(Bits >> NoiseShift);
      Choice = Score > Best ? At : Choice;
      Best = larger(Best, Score);
    }
  }
  return Choice;
}

KERNEL_FN struct AntState lookAround(const struct Worker *W,
                                     const struct HeuristicWeights *T,
                                     const struct Walk *Sums, uint32_t Step,
                                     int32_t Clock, uint32_t Width) {
  struct AntState Now;
  bool Tight = false;
  for (uint32_t B = 0; B < 3; ++B)
    Tight |= liveIn(Sums->Live, B) + 2 > W->Limits[B];
  const uint32_t Previous = Step ? W->Order[slot(Step - 1)] : W->Size;
  for (uint32_t I = 0; I < TrailsPerNode; ++I)
    Now.Trails[I] = W->Trails[Previous * TrailsPerNode + I];
  Now.PressureWeight = Tight ? T->TightPressure : T->SlackPressure;
  Now.Recent = (int32_t)Step + FirstStamp - 12;
  Now.StallAfter = Clock + T->Slack;
  // Nothing is lost while some register has never been taken.
  const uint32_t Reach = Width ? oldest(&Sums->Spills.File) / 2 : Step;
  Now.Held =
      Reach < Step ? (int32_t)(Step - Reach) + FirstStamp - 1 : -RescueSteps;
  return Now;
}

/// Tells the nodes above that one has started. Those that become ready join the
/// list that ends at \p End, unless that is zero. Returns its new end.
KERNEL_FN uint32_t releaseAbove(const struct Worker *W, uint32_t Edges,
                                int32_t Start, uint32_t End) {
  KERNEL_NO_UNROLL
  for (uint32_t At = low(Edges); At < high(Edges); ++At) {
    const uint32_t Edge = W->Image[At];
    const uint32_t Word = W->Words[slot(Edge & 255)] - 1;
    const int32_t Ready = larger(readyIn(Word), Start + (int32_t)(Edge >> 8));
    W->Words[slot(Edge & 255)] =
        KERNEL_UNPLACED | (uint32_t)Ready << 8 | (Word & 255);
    if ((Word & 255) == 0 && End)
      W->Order[slot(End++)] = (uint8_t)Edge;
  }
  return End;
}

KERNEL_FN uint64_t buildWithFile(const struct Worker *W, struct Stretch Free,
                                 uint32_t Stream, uint32_t Width) {
  const struct HeuristicWeights T = drawWeights(W, nextRandom(&Stream));
  struct Walk Sums;
  startWalk(W, &Sums, Width);
  for (uint32_t N = 0; N < W->Size; ++N) {
    const uint32_t Below = W->Nodes[N].EdgesBelow;
    W->Words[slot(N)] = KERNEL_UNPLACED | high(W->Nodes[N].Ticks) << 8 |
                        (high(Below) - low(Below));
  }

  // Within the stretch, the ready nodes follow the placed ones up to End.
  uint32_t End = 0;
  uint32_t Followed = 0;
  int32_t Clock = 0;
  KERNEL_NO_UNROLL
  for (uint32_t Step = 0; Step < W->Size; ++Step) {
    if (Step == Free.First) {
      End = Step;
      for (uint32_t At = Step; At < W->Size; ++At)
        if ((W->Words[slot(W->Best[At])] & 255) == 0)
          W->Order[slot(End++)] = W->Best[At];
    }
    uint32_t N = 0;
    if (Step >= Free.First && Step < Free.End) {
      const struct AntState Now = lookAround(W, &T, &Sums, Step, Clock, Width);
      const uint32_t Choice =
          pickNode(W, &T, &Now, Step, End, nextRandom(&Stream));
      N = W->Order[slot(Choice)];
      W->Order[slot(Choice)] = W->Order[slot(Step)];
    } else {
      End = 0;
      do
        N = W->Best[Followed++];
      while (!(W->Words[slot(N)] & KERNEL_UNPLACED));
    }
    W->Order[slot(Step)] = (uint8_t)N;

    const struct WindowNode Node = W->Nodes[N];
    const int32_t Start = larger(Clock, readyIn(W->Words[slot(N)]));
    Clock = larger(Clock, Start - T.Slack) + (int32_t)low(Node.Ticks);
    placeValues(W, &Sums, N, &Node, Step, Width == 0, Width);
    End = releaseAbove(W, Node.EdgesAbove, Start, End);
  }
  return finishWalk(W, &Sums, Width);
}

/// Builds an order in the lane's scratch, and returns as priceRegisters() does.
KERNEL_FN uint64_t buildOrder(const struct Worker *W, struct Stretch Free,
                              uint32_t Stream) {
  if (!W->Header->Registers)
    return buildWithFile(W, Free, Stream, 0);
  return W->Header->IsFileWide ? buildWithFile(W, Free, Stream, WideFile)
                               : buildWithFile(W, Free, Stream, NarrowFile);
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_ANT_H

//===- Timing.h - The time of a window ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Drives Pipeline.h over an order whose spills Walk.h has marked. Every
// function is called by one lane, on its own scratch, and needs no barrier.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_TIMING_H
#define OPTSCHED_SEARCH_KERNEL_TIMING_H

#include "optsched/Search/Kernel/Walk.h"

KERNEL_BEGIN

KERNEL_FN void resumePipeline(const struct Worker *W, struct Pipeline *P) {
  KERNEL_SHARED const uint32_t *Saved = W->Image + W->Header->RingAt;
  for (uint32_t I = 0; I < RingWords; ++I, Saved += 2)
    W->Ring[slot(I)] = (uint64_t)Saved[1] << 32 | Saved[0];
  P->Busy = W->Ring;
  P->Cycle = W->Header->StartCycle;
  P->Ticks = W->Header->StartTicks;
  P->Waiting = W->Header->Waiting;
  P->WrittenBack = W->Header->WrittenBack;
  P->Finish = 0;
}

/// A node's word becomes its marks | the cycle in which it starts << 8, which
/// is also returned.
KERNEL_FN int32_t timeNode(const struct Worker *W, struct Pipeline *P,
                           const struct CoreLimits *Core,
                           KERNEL_SHARED const struct TimedNode *Timed,
                           uint32_t N, uint32_t IssueMask) {
  const struct TimedNode Node = Timed[N];
  const uint32_t Marks =
      (N < W->Size ? W->Words[slot(N)] : Node.Tail >> 8) & 255;
  int32_t Ready = Node.Ready;
  KERNEL_NO_UNROLL
  for (uint32_t At = low(Node.Inputs); At < high(Node.Inputs); ++At) {
    const uint32_t Input = W->Image[At];
    const uint32_t Word = W->Words[slot(low(Input))];
    Ready = larger(Ready, arrival(Core, (int32_t)((Word >> 8) + high(Input)),
                                  Word, Marks));
  }
  const int32_t Start = runNode(P, Core, W->Image + low(Node.MicroOps),
                                W->Image + high(Node.MicroOps),
                                Node.Issue & IssueMask, Marks, Ready);
  P->Finish = larger(P->Finish, Start + (int32_t)(Node.Tail & 255));
  W->Words[slot(N)] = Marks | (uint32_t)Start << 8;
  if (high(Node.Tail))
    W->Words[slot(high(Node.Tail))] = (uint32_t)Start << 8;
  return Start;
}

/// Runs the lane's order, a loop's until it has settled, and returns its ticks.
KERNEL_FN int64_t timeOrder(const struct Worker *W, struct Pipeline *P,
                            uint32_t IssueMask) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  const struct CoreLimits Core = Header->Core;
  KERNEL_SHARED const struct TimedNode *Timed =
      (KERNEL_SHARED const struct TimedNode *)(W->Image + Header->TimedAt);
  const uint32_t Count = W->Size + Header->LeadOut;
  const int32_t Turns = Header->Turns;
  struct Progress Warm = progressOf(P);
  int32_t LeadOutStarts = 0;
  KERNEL_NO_UNROLL
  for (int32_t Turn = 0; Turn < larger(2 * Turns, 1); ++Turn) {
    for (uint32_t I = 0; I < Header->Accumulators; ++I)
      W->Words[slot(Count + I)] = 0;
    if (Turn == Turns)
      Warm = progressOf(P);
    KERNEL_NO_UNROLL
    for (uint32_t I = 0; I < Count; ++I) {
      const int32_t Start = timeNode(
          W, P, &Core, Timed, I < W->Size ? W->Order[slot(W->Size - 1 - I)] : I,
          IssueMask);
      LeadOutStarts += I < W->Size ? 0 : Start;
    }
  }
  const int64_t Ticks =
      Turns ? timeOfTurn(Warm, progressOf(P), Turns, Header->LeastTicks)
            : timeOfRun(&Core, progressOf(P));
  // A mean moves with every node, which gives local search a slope.
  return Header->LeadOut && Core.Window
             ? (Ticks +
                (int64_t)LeadOutStarts * TicksPerCycle / Header->LeadOut) /
                   2
             : Ticks;
}

/// Prices the time of the lane's order, whose words must hold their marks.
KERNEL_FN uint64_t priceTime(const struct Worker *W) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  if (!Header->CycleWeight)
    return 0;
  struct Pipeline P;
  resumePipeline(W, &P);
  const uint32_t Share = Header->RelaxedQuarters;
  int64_t Quarters = 0;
  KERNEL_NO_UNROLL
  for (uint32_t IsRelaxed = 0; IsRelaxed <= (Share != 0); ++IsRelaxed)
    Quarters += (IsRelaxed ? Share : 4 - Share) *
                timeOrder(W, &P, ~(IsRelaxed * InOrderBit));
  return (uint64_t)Quarters / 4 * Header->CycleWeight / TicksPerCycle;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_TIMING_H

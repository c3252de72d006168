//===- Walk.h - Pricing an order node by node -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every function here is called by one lane, touches only that lane's scratch
// and the read-only image, and needs no barrier.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_WALK_H
#define OPTSCHED_SEARCH_KERNEL_WALK_H

#include "optsched/Search/Kernel/Layout.h"

KERNEL_BEGIN

/// One lane's view of the group's memory. Lanes' arrays are interleaved, so
/// that they fall in different memory banks: index them with slot().
struct Worker {
  KERNEL_SHARED const uint32_t *Image;
  KERNEL_SHARED const struct WindowHeader *Header;
  KERNEL_SHARED const struct WindowNode *Nodes;
  KERNEL_SHARED uint32_t *Trails;
  /// A word for each node, whose meaning is up to the caller.
  KERNEL_SHARED uint32_t *Words;
  KERNEL_SHARED int32_t *ResourceFree;
  KERNEL_SHARED uint16_t *Stamps;
  KERNEL_SHARED uint8_t *Order;
  KERNEL_SHARED uint8_t *Backup;
  /// Copies of header fields that the innermost loops read.
  uint32_t Size;
  int32_t Limits[3];
  int32_t ReorderTicks;
};

/// The running totals of the nodes placed so far.
struct Walk {
  uint32_t Live;
  int32_t Pressure[3];
  int32_t BankPeaks[3];
  int32_t PeakExcess;
  int32_t Excess;
  int32_t Gaps;
  int32_t Clock;
  int32_t Finish;
};

KERNEL_FN uint32_t slot(uint32_t Index) { return Index * KERNEL_LANES; }
KERNEL_FN uint32_t low(uint32_t Pair) { return Pair & 0xffffU; }
KERNEL_FN uint32_t high(uint32_t Pair) { return Pair >> 16; }

KERNEL_FN int32_t liveIn(uint32_t Packed, uint32_t Bank) {
  return (int32_t)((Packed >> (Bank * BankBits)) & BankMask);
}

KERNEL_FN void startWalk(const struct Worker *W, struct Walk *Sums) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  KERNEL_SHARED const uint32_t *Initial = W->Image + Header->StampsAt;
  const uint32_t Values = Header->Values;
  for (uint32_t V = 0; V < Values; ++V)
    W->Stamps[slot(V)] = (uint16_t)Initial[V];
  for (uint32_t R = 0; R < ResourceSlots; ++R)
    W->ResourceFree[slot(R)] = 0;
  for (uint32_t B = 0; B < 3; ++B) {
    Sums->Pressure[B] = 0;
    Sums->BankPeaks[B] = Header->BankPeakFloors[B];
  }
  Sums->Live = Header->ExitPressure;
  Sums->PeakExcess = Header->PeakFloor;
  Sums->Excess = 0;
  Sums->Gaps = 0;
  Sums->Clock = Header->StartClock;
  Sums->Finish = 0;
}

KERNEL_FN void placeValues(const struct Worker *W, struct Walk *Sums,
                           KERNEL_SHARED const struct WindowNode *Node,
                           uint32_t Step) {
  const uint32_t Here = Sums->Live + Node->DeadResults;
  int32_t Excess = 0;
  for (uint32_t B = 0; B < 3; ++B) {
    const int32_t Over = larger(liveIn(Here, B) - W->Limits[B], 0);
    Sums->Pressure[B] += liveIn(Here, B);
    Sums->BankPeaks[B] = larger(Sums->BankPeaks[B], Over);
    Excess += Over;
  }
  Sums->Excess += Excess;
  Sums->PeakExcess = larger(Sums->PeakExcess, Excess);

  Sums->Live -= Node->Results;
  const int32_t Now = (int32_t)Step + FirstStamp;
  const uint32_t Range = Node->Operands;
  for (uint32_t At = low(Range); At < high(Range); ++At) {
    const uint32_t Operand = W->Image[At];
    const int32_t Stamp = W->Stamps[slot(Operand & 1023)];
    W->Stamps[slot(Operand & 1023)] = (uint16_t)Now;
    // Masks, not branches: which way this goes is unpredictable.
    const int32_t Opens = (Stamp - LiveStamp) >> 31;
    Sums->Live += (((Operand >> 10) & 63) << (high(Operand) & 31)) & Opens;
    Sums->Gaps += smaller(Now - Stamp, (int32_t)(Operand >> 24)) & ~Opens;
  }
}

/// Returns the first tick of the cycle in which the node starts.
KERNEL_FN int32_t placeInTime(const struct Worker *W, struct Walk *Sums,
                              KERNEL_SHARED const struct WindowNode *Node,
                              int32_t Ready) {
  const uint32_t Ticks = Node->Ticks;
  KERNEL_SHARED int32_t *Free = W->ResourceFree + slot(Node->Traits & 15);
  const int32_t Start = larger(larger(Sums->Clock, Ready), *Free);
  Sums->Finish = larger(Sums->Finish, Start + (int32_t)high(Node->Boundary));
  Sums->Clock = larger(Sums->Clock, Start - W->ReorderTicks);
  *Free = larger(*Free, Sums->Clock) + (int32_t)high(Ticks);
  Sums->Clock += (int32_t)low(Ticks);
  return Start & ~63;
}

KERNEL_FN uint64_t priced(int32_t Amount, uint32_t Weight) {
  return (uint64_t)(uint32_t)Amount * Weight;
}

KERNEL_FN uint64_t finishWalk(const struct Worker *W, struct Walk *Sums) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  const int32_t Top = (int32_t)W->Size + FirstStamp;
  for (uint32_t At = low(Header->Entering); At < high(Header->Entering); ++At) {
    const uint32_t Operand = W->Image[At];
    const int32_t Touch = Top + (int32_t)((Operand >> 10) & 63);
    Sums->Gaps += smaller(Touch - W->Stamps[slot(Operand & 1023)],
                          (int32_t)(Operand >> 24));
  }
  uint64_t Cost =
      priced(Sums->PeakExcess, Header->PeakExcessWeight) +
      priced(Sums->Excess, Header->ExcessWeight) +
      priced(Sums->Gaps, Header->GapWeight) +
      (priced(larger(Sums->Clock, Sums->Finish), Header->CycleWeight) >> 6);
  for (uint32_t B = 0; B < 3; ++B)
    Cost += priced(Sums->BankPeaks[B], Header->BankPeaksWeight) +
            priced(Sums->Pressure[B], Header->PressureWeights[B]);
  return Cost;
}

/// Prices the lane's order. Overwrites every node's word with its start.
KERNEL_FN uint64_t priceOrder(const struct Worker *W) {
  struct Walk Sums;
  startWalk(W, &Sums);
  const bool Timed = W->Header->CycleWeight != 0;
  for (uint32_t Step = 0; Step < W->Size; ++Step) {
    const uint32_t N = W->Order[slot(Step)];
    KERNEL_SHARED const struct WindowNode *Node = W->Nodes + N;
    placeValues(W, &Sums, Node, Step);
    int32_t Start = 0;
    if (Timed) {
      int32_t Ready = (int32_t)low(Node->Boundary);
      const uint32_t Range = Node->EdgesBelow;
      for (uint32_t At = low(Range); At < high(Range); ++At) {
        const uint32_t Edge = W->Image[At];
        Ready =
            larger(Ready, (int32_t)(W->Words[slot(Edge & 255)] + (Edge >> 8)));
      }
      Start = placeInTime(W, &Sums, Node, Ready);
    }
    W->Words[slot(N)] = (uint32_t)Start;
  }
  return finishWalk(W, &Sums);
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_WALK_H

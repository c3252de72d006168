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

#include "optsched/Search/Kernel/Spills.h"

KERNEL_BEGIN

enum {
  /// A GPU waits for each load in turn, so it reads this many entries of a list
  /// together, present or not. A CPU overlaps the loads by itself.
  OperandsAtOnce = KERNEL_ON_HOST ? 1 : 4,
  EdgesAtOnce = KERNEL_ON_HOST ? 1 : 3
};

/// The running totals of the nodes placed so far.
struct Walk {
  uint32_t Live;
  int32_t Pressure[3];
  int32_t BankPeaks[3];
  int32_t PeakExcess;
  int32_t Excess;
  int32_t Gaps;
  /// Of the node that is being placed.
  uint32_t Marks;
  /// The value that the nodes below need in a fixed register.
  uint32_t Fixed;
  struct Packing Spills;
};

KERNEL_FN int32_t liveIn(uint32_t Packed, uint32_t Bank) {
  return (int32_t)((Packed >> (Bank * BankBits)) & BankMask);
}

KERNEL_FN void startWalk(const struct Worker *W, struct Walk *Sums,
                         uint32_t Width) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  KERNEL_SHARED const uint32_t *Initial = W->Image + Header->StampsAt;
  const uint32_t Values = Header->Values;
  for (uint32_t V = 0; V < Values; ++V)
    W->Stamps[slot(V)] = (uint16_t)Initial[V];
  for (uint32_t B = 0; B < 3; ++B) {
    Sums->Pressure[B] = 0;
    Sums->BankPeaks[B] = Header->BankPeakFloors[B];
  }
  Sums->Live = Header->ExitPressure;
  Sums->PeakExcess = Header->PeakFloor;
  Sums->Excess = 0;
  Sums->Gaps = 0;
  Sums->Fixed = 0;
  startPacking(W, &Sums->Spills, Width);
}

/// The first of \p AtOnce entries needs no test where it is the only one.
KERNEL_FN bool isListed(uint32_t At, uint32_t End, uint32_t AtOnce) {
  return AtOnce == 1 || At < End;
}

/// A node touches no value twice, so the loads are independent. Returns whether
/// the register file has moved on from the node's results to its operands.
KERNEL_FN bool touchOperands(const struct Worker *W, struct Walk *Sums,
                             uint32_t Width, uint32_t At, uint32_t End,
                             int32_t Now, bool IsReading) {
  uint32_t Operands[OperandsAtOnce];
  uint32_t States[OperandsAtOnce];
  KERNEL_UNROLL
  for (uint32_t I = 0; I < OperandsAtOnce; ++I) {
    Operands[I] = isListed(At + I, End, OperandsAtOnce) ? W->Image[At + I] : 0;
    States[I] = W->Stamps[slot(valueIn(Operands[I]))];
  }
  KERNEL_UNROLL
  for (uint32_t I = 0; I < OperandsAtOnce; ++I) {
    const uint32_t Operand = Operands[I];
    uint32_t Kind = 0;
    if (Width) {
      if (!IsReading && !(Operand & IsResult))
        tick(&Sums->Spills.File, Width);
      IsReading = !(Operand & IsResult);
      Kind = packOperand(W, &Sums->Spills, Width, Operand, States[I], Now);
    }
    if (isListed(At + I, End, OperandsAtOnce))
      W->Stamps[slot(valueIn(Operand))] = (uint16_t)((uint32_t)Now | Kind);
    // Masks, not branches: which way this goes is unpredictable.
    const int32_t Stamp = stampOf(States[I]);
    const int32_t Opens = (Stamp - LiveStamp) >> 31;
    const uint32_t Weight = (Operand & AddsPressure) ? weightIn(Operand) : 0;
    Sums->Live += (Weight << (high(Operand) & 31)) & Opens;
    Sums->Gaps += smaller(Now - Stamp, gapCapIn(Operand)) & ~Opens;
    Sums->Marks |=
        (Operand & IsCopied & Opens ? IsElided : 0) |
        ((Operand & IsResult) && Kind == 1 << StampBits ? IsStored : 0);
  }
  return IsReading;
}

/// Leaves the marks in the word of the node \p N.
KERNEL_FN void placeValues(const struct Worker *W, struct Walk *Sums,
                           uint32_t N, const struct WindowNode *Node,
                           uint32_t Step, bool WithPeaks, uint32_t Width) {
  const uint32_t Here = Sums->Live + Node->DeadResults;
  int32_t Excess = 0;
  for (uint32_t B = 0; B < 3; ++B) {
    const int32_t Over = larger(liveIn(Here, B) - W->Limits[B], 0);
    Sums->Pressure[B] += liveIn(Here, B);
    if (WithPeaks)
      Sums->BankPeaks[B] = larger(Sums->BankPeaks[B], Over);
    Excess += Over;
  }
  Sums->Excess += Excess;
  if (WithPeaks)
    Sums->PeakExcess = larger(Sums->PeakExcess, Excess);

  Sums->Live -= Node->Results;
  const int32_t Now = (int32_t)Step + FirstStamp;
  const uint32_t End = high(Node->Operands);
  uint32_t At = low(Node->Operands);
  bool IsReading = false;
  const uint32_t Fixed = high(Node->Copies) ? high(Node->Copies) : Sums->Fixed;
  const bool Overlaps =
      stampOf(W->Stamps[slot(low(Node->Copies))]) >= LiveStamp;
  Sums->Marks = Overlaps || Fixed != Sums->Fixed ? NeedsCopy : 0;
  Sums->Fixed = Fixed;
  if (Sums->Marks)
    Sums->Spills.Price += W->Header->MissPrices[1];
  tick(&Sums->Spills.File, Width);
  // Outside the loop, the first loads overlap with the caller's.
  if (!KERNEL_ON_HOST) {
    IsReading = touchOperands(W, Sums, Width, At, End, Now, IsReading);
    At += OperandsAtOnce;
  }
  KERNEL_NO_UNROLL
  for (; At < End; At += OperandsAtOnce)
    IsReading = touchOperands(W, Sums, Width, At, End, Now, IsReading);
  if (!IsReading)
    tick(&Sums->Spills.File, Width);
  W->Words[slot(N)] = Sums->Marks;
}

KERNEL_FN uint64_t priced(int32_t Amount, uint32_t Weight) {
  return (uint64_t)(uint32_t)Amount * Weight;
}

KERNEL_FN uint64_t finishWalk(const struct Worker *W, struct Walk *Sums,
                              uint32_t Width) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  const int32_t Top = (int32_t)W->Size + FirstStamp;
  for (uint32_t At = low(Header->Entering); At < high(Header->Entering); ++At) {
    const uint32_t Operand = W->Image[At];
    const int32_t Touch = Top + (int32_t)weightIn(Operand);
    Sums->Gaps += smaller(Touch - stampOf(W->Stamps[slot(valueIn(Operand))]),
                          gapCapIn(Operand));
  }
  uint64_t Cost = priced(Sums->PeakExcess, Header->PeakExcessWeight) +
                  priced(Sums->Excess, Header->ExcessWeight) +
                  priced(Sums->Gaps, Header->GapWeight);
  for (uint32_t B = 0; B < 3; ++B)
    Cost += priced(Sums->BankPeaks[B], Header->BankPeaksWeight) +
            priced(Sums->Pressure[B], Header->PressureWeights[B]);
  return Cost +
         (Width ? finishPacking(W, &Sums->Spills, Width) : Sums->Spills.Price);
}

/// The flags are constants, so that each caller gets a loop of its own.
KERNEL_FN uint64_t walkOrder(const struct Worker *W, bool WithPeaks,
                             uint32_t Width) {
  struct Walk Sums;
  startWalk(W, &Sums, Width);
  // Nodes are fetched a step early, and their numbers two.
  uint32_t Next = W->Order[slot(0)];
  uint32_t AfterNext = W->Order[slot(1)];
  struct WindowNode NextNode = W->Nodes[Next];
  KERNEL_NO_UNROLL
  for (uint32_t Step = 0; Step < W->Size; ++Step) {
    const uint32_t N = KERNEL_ON_HOST ? W->Order[slot(Step)] : Next;
    const struct WindowNode Node = KERNEL_ON_HOST ? W->Nodes[N] : NextNode;
    Next = AfterNext;
    NextNode = W->Nodes[Next];
    AfterNext = W->Order[slot(Step + 2 < W->Size ? Step + 2 : Step)];

    placeValues(W, &Sums, N, &Node, Step, WithPeaks, Width);
  }
  return finishWalk(W, &Sums, Width);
}

/// Prices all but the time of the lane's order. Overwrites every node's word
/// with its marks.
KERNEL_FN uint64_t priceRegisters(const struct Worker *W) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  if (Header->Registers)
    return Header->IsFileWide ? walkOrder(W, false, WideFile)
                              : walkOrder(W, false, NarrowFile);
  return Header->PeakExcessWeight || Header->BankPeaksWeight
             ? walkOrder(W, true, 0)
             : walkOrder(W, false, 0);
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_WALK_H
